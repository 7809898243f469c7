import pytest

from headerlint.model.mangling import key_of, parse_signature, signature, undecorate

NAMES = {
    "plain_c": ("plain_c", "plain_c"),
    "_Zbroken": ("_Zbroken", "_Zbroken"),
    "_ZN1a1BC2ERKS0_": ("a::B::B(a::B const&)", "a::B::B"),
    "_ZNK1a1B4nameB5cxx11Ev": ("a::B::name() const", "a::B::name"),
    "_ZN1a1fERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE": (
        "a::f(std::string const&)",
        "a::f",
    ),
    "_ZNK1a1B4dataIfEEPT_v": ("a::B::data<float>() const", "a::B::data"),
    "_ZN1a1BclEi": ("a::B::operator()(int)", "a::B::operator()"),
    "_ZN1alsERSoNS_1BE": ("a::operator<<(std::ostream&, a::B)", "a::operator<<"),
    "_ZNK1a1BltES0_": ("a::B::operator<(a::B) const", "a::B::operator<"),
    "_ZNK1a1BptEv": ("a::B::operator->() const", "a::B::operator->"),
    "_ZNO1a1BcvNS_1CEEv": ("a::B::operator a::C() &&", "a::B::operatora::C"),
    "_ZN1a1fEPFviiE": ("a::f(void (*)(int, int))", "a::f"),
    "_ZTVN1a1BIiEE": ("vtable for a::B<int>", "vtable for a::B"),
    "_ZThn8_N1a1B1fEv": ("a::B::f()", "a::B::f"),
    "?f@B@a@@UEBA?AV12@H@Z": ("a::B::f(int) const", "a::B::f"),
    "??1B@a@@UEAA@XZ": ("a::B::~B()", "a::B::~B"),
    "??6a@@YAXAEBUB@0@H@Z": ("a::operator<<(a::B const&, int)", "a::operator<<"),
    "?get@a@@YAP6AXH@ZXZ": ("a::get()", "a::get"),
    "?hook@a@@3P6AXH@ZEA": ("a::hook", "a::hook"),
    "??$data@M@B@a@@QEBAPEAMXZ": ("a::B::data<float>() const", "a::B::data"),
    "??_7B@a@@6B@": ("vtable for a::B", "vtable for a::B"),
}


@pytest.mark.parametrize(("symbol", "expected"), NAMES.items())
def test_a_symbol_is_taken_apart(symbol: str, expected: tuple[str, str]) -> None:
    assert (str(signature(symbol)), signature(symbol).key) == expected
    assert key_of(symbol) == expected[1]


def test_one_declaration_has_one_shape_under_every_abi() -> None:
    spellings = [
        signature("_ZN1a1fERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEx"),
        signature("_ZN1a1fERKSsx"),
        signature("_ZN1a1fERKNSt3__112basic_stringIcNS0_11char_traitsIcEENS0_9allocatorIcEEEEx"),
        signature("?f@a@@YAXAEBV?$basic_string@DU?$char_traits@D@std@@V?$allocator@D@2@@std@@_J@Z"),
        parse_signature("a::f(std::__cxx11::basic_string<char> const&, long long)"),
    ]  # fmt: skip
    assert len({spelling.shape for spelling in spellings}) == 1
    assert signature("_ZN1a1fERKSsi").shape != spellings[0].shape


def test_the_marks_of_32_bit_windows_are_removed() -> None:
    assert list(map(undecorate, ["_f", "_f@8", "@f@8", "?f@@YAXXZ"])) == [*"fff", "?f@@YAXXZ"]
