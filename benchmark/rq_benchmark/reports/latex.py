"""Tables that fit the page and compile in pdflatex, with only booktabs and graphicx."""

import re
import unicodedata

from rq_benchmark.reports.tables import Table

_SIGNS = {sign: "\\" + sign for sign in "#$%&_{}"} | {
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # a row's \\ would take them for its arguments
    **{sign: f"${sign}$" for sign in "<>|"},
    "\\": r"\textbackslash{}",
    "^": r"\^{}",
    "~": r"\~{}",
    "`": r"\`{}",
    '"': r"\texttt{\char34}",
    "×": r"$\times$",
    "±": r"$\pm$",
}
_NATIVE = "ßæÆœŒøØłŁ¡¿\N{EN DASH}—“”…\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}"
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega "
    "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P - Sigma T Upsilon Phi X Psi Omega"
)
_MATH = {
    chr(code): f"\\{name}" if name[1:] else rf"\mathrm{{{name}}}"
    for code, name in zip([*range(0x3B1, 0x3CA), *range(0x391, 0x3AA)], _GREEK.split(), strict=True)
    if name != "-"
}


def text(words: str) -> str:
    escaped = "".join(map(_character, unicodedata.normalize("NFC", " ".join(words.split()))))
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # two of these would join into another sign


def _character(character: str) -> str:
    """One that TeX's standard fonts lack is shown by its code point."""
    if character in _SIGNS or " " <= character <= "~" or character in _NATIVE:
        return _SIGNS.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    base, accent = parts[0], parts[1:]
    if base in _MATH and accent in ("", "\u0301"):
        return rf"$\acute{{{_MATH[base]}}}$" if accent else f"${_MATH[base]}$"
    if base.isascii() and base.isalpha() and accent in _ACCENTS:
        dotless = base in "ij" and _ACCENTS[accent] not in "dc"
        return rf"\{_ACCENTS[accent]}{{{'\\' * dotless}{base}}}"
    return rf"{{[U+{ord(character):04X}]}}\allowbreak{{}}"


def paragraph(words: str) -> str:
    return rf"{{\raggedright\noindent {text(words)}\par}}" + "\n"


def tabular(table: Table) -> str:
    """Between its title and its numbered notes. It shrinks if it is wider than the line."""
    rows, notes = table.rows, []
    if table.kinds:  # Table 2, whose last column is the note
        notes = list(dict.fromkeys(row[-1] for row in rows if row[-1]))
        rows = [[*row[:-1], row[-1] and f"({notes.index(row[-1]) + 1})"] for row in rows]
    headers, *body = (" & ".join(map(text, row)) + r" \\" for row in (table.headers, *rows))
    lines = [
        r"\par\medskip",
        paragraph(table.title),
        r"\nopagebreak\smallskip\noindent",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{table.align}}}",
        *(r"\toprule", headers, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}}\par\smallskip" + "\n",
    ]
    return "\n".join(lines) + "".join(paragraph(f"({n}) {note}") for n, note in enumerate(notes, 1))
