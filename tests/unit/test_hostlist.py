import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.hostlist import abridge, expand, fold
from hypothesis import given
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("", ""),
        ("n[1-3,7]", "n1 n2 n3 n7"),
        ("n[08-11]", "n08 n09 n10 n11"),
        ("n[1,03]", "n1 n03"),
        ("[1101-1102]", "1101 1102"),
        ("n[8-011]", "n8 n9 n10 n11"),
        ("n[008-11]", "n008 n009 n010 n011"),
        ("r[1-2]n[1-2]", "r1n1 r1n2 r2n1 r2n2"),
        ("n[1-2]-ib", "n1-ib n2-ib"),
        ("n1 n2,n1", "n1 n2 n1"),
    ],
)
def test_expand(text, names):
    assert expand(text) == names.split()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("n[3-1]", "rising"),
        ("n[0-65536]", "at most 65,536"),
        (f"n[0-{'9' * 19}]", "at most 65,536"),
        ("n[a-c]", "numbers"),
        ("n[1-5:2]", "numbers"),
        ("n[]", "numbers"),
        ("n[1-2", "pairs"),
        ("n1]", "pairs"),
        ("n[[1]]", "pairs"),
        ("a[1-9999]b[1-9999]c[1-9999]", "more than 1,000,000"),
        ("x" * 300 + "[1-9]", "at most 255"),
    ],
)
def test_expand_names_the_fault(text, cause):
    with pytest.raises(RackwiseError, match=cause):
        expand(text)


@pytest.mark.parametrize(
    ("names", "text"),
    [
        ("n1 n2 n3 n7", "n[1-3,7]"),
        ("n9 n10", "n[9-10]"),
        ("n1 n02", "n[1,02]"),
        ("n099 n100 n0101", "n[099-100,0101]"),
        ("1101 1102", "[1101-1102]"),
        ("r1n1 r1n2 r2n1 login", "r1n[1-2],r2n1,login"),
    ],
)
def test_fold(names, text):
    assert fold(names.split()) == text


def test_fold_cuts_a_range_that_slurm_would_refuse():
    assert fold(f"n{number}" for number in range(1, 70_001)) == "n[1-65536],n[65537-70000]"


@pytest.mark.parametrize("name", ["", "a b", "a#b", "a,b", "a[1]", "a=b", "a\\", 'a"', "a\n", "zü", "n" + "1" * 20])
def test_fold_refuses_a_name_that_slurm_would_misread(name):
    with pytest.raises(RackwiseError) as caught:
        fold(["n1", name])
    assert repr(name) in str(caught.value)


def test_abridge_takes_any_names_and_counts_what_it_cuts():
    assert abridge(["n10", "a b", "n9"]) == "a b,n[9-10]"
    assert abridge(list("abcde"), most=2) == "a,b,... (5 in all)"


numbers = st.one_of(st.integers(0, 12), st.integers(97, 102), st.integers(10**19 - 3, 10**19 - 1))
host_names = st.builds(
    "{0}{1:0{2}}{3}".format,
    st.sampled_from(["", "n", "r1n"]),
    numbers,
    st.integers(1, 3),
    st.sampled_from(["", "", "-ib"]),
)


@given(st.lists(host_names), st.booleans())
def test_a_fold_expands_to_exactly_its_input(names, ordered):
    names = sorted(names) if ordered else names
    assert expand(fold(names)) == names


@given(st.text("n01-,[] \n", max_size=14))
def test_any_text_is_expanded_or_refused(text):
    try:
        names = expand(text)
    except RackwiseError:
        return
    assert not set("".join(names)) & set("[], \n")


def test_a_shared_dns_domain_is_said_once_in_a_message():
    assert abridge(["n1.example.org", "n2.example.org"]) == "n[1-2] in example.org"
    assert abridge(["n1.example.org", "n2.example.net"]) == "n1.example.org,n2.example.net"
