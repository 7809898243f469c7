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
