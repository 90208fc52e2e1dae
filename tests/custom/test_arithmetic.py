import pytest

from bl_ext.user_default.postfx.custom.language.arithmetic import Expression, number
from bl_ext.user_default.postfx.host.errors import PostFXError


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 + 2 * 3", 7),
        ("8 / 4 / 2 - 1 - 1", -1),
        ("-2 ** 2", -4),
        ("2 ^ 3 ^ 2", 512),
        ("2 * -(.5e1f % 3.)", -4),
        ("max(1, floor(7 / 2), MIN(2, 9))", 3),
        ("round(2.5) + cos(pi)", 2),
        ("1 < 2 && !(3 == 4) || 0", 1),
    ],
)
def test_an_expression_gives_its_value(text, value):
    assert number(text) == value


def test_it_names_its_variables():
    expression = Expression("$WIDTH*$part")
    assert expression.variables == {"$WIDTH", "$part"}
    assert expression.value({"$WIDTH": 8, "$part": 0.5}) == 4


@pytest.mark.parametrize(
    "text",
    ["", "1 +", "(1", "1 2", "x", "max()", "floor(1, 2)", "1/0", "9^9^9", "sqrt(-1)", "1e999",
     "(1).real", "open('a')", "(" * 5000, "-" * 199],
    ids=lambda text: text[:12],
)  # fmt: skip
def test_anything_but_arithmetic_is_refused(text):
    with pytest.raises(PostFXError):
        number(text)
