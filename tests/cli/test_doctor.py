def test_a_config_that_works_is_ok(cli):
    result = cli("doctor", "--config", "musl")
    assert result.exit_code == 0
    assert "x86_64-linux-musl" in result.stdout


def test_a_config_that_cannot_work_is_named_with_the_cause(cli, monkeypatch):
    monkeypatch.setenv("CUDA_HOME", "nowhere")
    result = cli("doctor", "--config", "cuda")
    assert result.exit_code == 2
    assert "nowhere is no CUDA SDK" in result.stdout


def test_flags_that_break_the_standard_library_are_the_toolchains_fault(cli):
    result = cli("doctor", "--config", "nocuda", "-D", "size_t=1")
    assert result.exit_code == 2
    assert "broken" in result.stdout


def test_the_kind_of_layers_is_given_with_its_reason(cli, tmp_path):
    settings = tmp_path / "headerlint.toml"
    settings.write_text("live-layers = false\n")
    result = cli("doctor", "--config", "musl", "--settings", str(settings))
    assert "saved, because `live-layers` is off" in result.stdout
