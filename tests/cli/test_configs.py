from pathlib import Path

CONTRACT = (
    "nocuda aarch64 thirdparty cuda stable windows macos musl libcxx cxx17 cxx20 cxx23 ndebug"
)


def test_it_lists_the_built_in_configs_and_the_users(cli):
    Path("headerlint.toml").write_text('[configs.board]\nextends = "aarch64+musl+cxx20"\n')
    configs = {config["name"]: config for config in cli("configs", "--format", "json").json}
    assert configs.keys() >= set(CONTRACT.split())
    assert configs["board"]["target"] == "aarch64-linux-musl"
    assert "aarch64-linux-musl -std=c++20" in cli("configs").stdout
