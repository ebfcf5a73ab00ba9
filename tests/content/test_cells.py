import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kcdash import KcdashError
from kcdash.content.formulas import formula_in_link, split_formulas
from kcdash.content.markup import read_cell, read_options, words
from kcdash.domain.question import Part


def nothing_uploaded(kind, link, alt):
    return (Part(kind, alt, None, link),)


def read(text):
    return read_cell(text, nothing_uploaded)


@pytest.mark.parametrize(
    "text",
    [
        "Is a<b and c>d?",
        "for (i = 0; i<n; i++) {\n    total += a[i];\n}",
        "What does List<String> or Box<B> hold?",
        "What does the <p> element do?",
        "#include <math.h>",
        "<br>",
        "<script>alert(1)</script>",
        "if (a&&copy) x = y&lt3;",
        '=SUM(A1:A3) costs $5 and $6, "he" said',
    ],
)
def test_plain_text_is_kept_to_the_letter(text):
    assert read(text) == (Part("text", text),)


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        ("<p>One\n  line</p><p>Two</p>", "One line\nTwo"),
        ("first</br>second<BR/>third", "first\nsecond\nthird"),
        ("<b>If</b> x<y and List<T> is a Box<U>", "If x<y and List<T> is a Box<U>"),
        ("<i>Trace</i> it:\nif a < b:\n    go()", "Trace it:\nif a < b:\n    go()"),
        ("2 &lt; 3 &amp;&amp; &eacute;", "2 < 3 && é"),
        ("CO<sub>2</sub>, x<sup>n+1</sup>, a<sub>ij</sub>", "CO₂, x^(n+1), a_ij"),
        ("<ol><li><p>mix</p></li><li>bake</ol><ul><li>eat</li></ul>", "1. mix\n2. bake\n• eat"),
        ("<!DOCTYPE html><html><head><style>p {x: y}</style></head><body><!-- no -->Hi</body></html>", "Hi"),
        ('a <script src="https://x.invalid/a.js"></script>b', "a b"),
        ('<script type="math/tex">x<y</script>', "$$x<y$$"),
        ("<math><mfrac><mi>a</mi><msup><mi>b</mi><mn>2</mn></msup></mfrac></math>", r"$$\frac{a}{b^{2}}$$"),
        (
            "<math><msqrt><mi>sin</mi><mfenced><mi>x</mi></mfenced></msqrt></math>",
            r"$$\sqrt{\operatorname{sin}(x)}$$",
        ),
        (
            '<math><semantics><mi>π</mi><annotation encoding="TeX">\\pi</annotation></semantics></math>',
            r"$$\pi$$",
        ),
        ('Is <img src="http://x.invalid/gif.latex?\\large a>b+1"> true?', "Is $$a>b+1$$ true?"),
        ('Watch <iframe src="https://x.invalid/v" title="Tides"></iframe>', "Watch [Tides]"),
    ],
)
def test_html_becomes_what_it_shows(cell, shown):
    assert words(read(cell)) == shown


def test_media_code_and_tables_keep_their_places():
    cell = (
        'A <img src="a.png" alt="An axe"> B <audio controls src="b.mp3"> C<pre>  if x:\n    y &lt; 1</pre>'
        '<table><tr><th colspan="2">|x|</th></tr><tr><td></td><td>1<br>2</td></tr></table>D'
    )
    assert read(cell) == (
        Part("text", "A"),
        Part("image", "An axe", None, "a.png"),
        Part("text", "B"),
        Part("audio", "", None, "b.mp3"),
        Part("text", "C"),
        Part("text", "if x:\n  y < 1", layout="code"),
        Part("text", "\\|x\\| | \n | 1 2", layout="table"),
        Part("text", "D"),
    )


def test_options_are_lines_or_list_items():
    expected = ((Part("text", "x < 1"),), (Part("image", "", None, "b.png"),))
    assert read_options('x < 1\r\n\r\n<img src="b.png">', nothing_uploaded) == expected
    assert (
        read_options('<ul>\n<li>x &lt; 1</li><li><img src="b.png"></li>\n</ul>', nothing_uploaded) == expected
    )


def test_endless_nesting_is_refused():
    with pytest.raises(KcdashError, match="nested"):
        read("<div>" * 3000 + "deep" + "</div>" * 3000)


@given(st.text("ab <>&;/=\"'$p", min_size=1).filter(str.strip))
def test_any_text_comes_back_from_its_html(text):
    assert words(read(f"<p>{html.escape(text)}</p>")) == " ".join(text.split())


@given(
    st.lists(
        st.sampled_from(
            [*'<>/ ="x\n\0', "<b>", "</b>", "<td>", "<table>", "</table>", "<math>", "</math>", "<li>"]
        )
    )
)
def test_any_tag_soup_can_be_read(pieces):
    assert "end" in words(read("".join(pieces) + ' "> end'))


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        (r"$$x+1$$, \(y\), \[z^2\] and $\alpha$", ["x+1", "y", "z^2", r"\alpha"]),
        (r"In $$2014$$ it cost $28,500, or $$\$5$$ a mile", ["2014", r"\$5"]),
        ("$5 and $6", []),
        ("from $5-$6, or US$7 to US$8", []),
        ("$total = $a + $b; echo $HOME/$USER", []),
        ("5$ or 6$", []),
        ("rated $$ for cheap and $$ for dear", []),
    ],
)
def test_only_real_latex_is_a_formula(text, formulas):
    assert [piece for piece, is_formula in split_formulas(text) if is_formula] == formulas


@pytest.mark.parametrize(
    ("link", "latex"),
    [
        (r"https://x.invalid/png.image?\dpi{110}&space;\color{red}a&plus;b%5E2", "a+b^2"),
        ("https://x.invalid/latex.php?latex=%5Cpi+r%2B1&bg=fff", r"\pi r+1"),
        (r"https://x.invalid/gif.latex?\color{red} {a_{1}}", "a_{1}"),
        ("https://x.invalid/gif.latex?{a}+{b}", "{a}+{b}"),
        ("https://x.invalid/chart?cht=tx&chl=x%5E2", "x^2"),
        ("https://x.invalid/equation_images/x%255E2?scale=1", "x^2"),
        ("https://x.invalid/photo.png?size=2", ""),
    ],
)
def test_formulas_are_read_from_links(link, latex):
    assert formula_in_link(link) == latex
