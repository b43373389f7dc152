"""OpenQASM 3 text to a syntax tree, by the language's reference parser."""

import re
from typing import Any

from antlr4 import CommonTokenStream, InputStream, PredictionMode, Token
from antlr4.error.ErrorListener import ErrorListener
from openqasm3.parser import (
    QASM3ParsingError,
    QASMNodeVisitor,
    parse_version,
    qasm3Lexer,
    qasm3Parser,
)

from qbench.errors import UserError

MOST_CHARACTERS = 500_000


class _Refusal(ErrorListener):
    def syntaxError(
        self, reader: Any, token: Any, line: int, column: int, message: str, error: Any
    ) -> None:
        if token and token.type == Token.EOF:
            raise UserError(f"line {line}: the text ends early. Is a `;` or a bracket missing?")
        text = token.text if token else error.input.getText(error.startIndex, error.input.index)
        raise UserError(f"line {line}: the syntax is wrong at {text[:20]!r}.")


def statements(source: str) -> list[Any]:
    """As `openqasm3.parse` gives them, which takes fifteen times as long and prints its errors."""
    if len(source) > MOST_CHARACTERS:
        raise UserError(f"it is over the limit of {MOST_CHARACTERS:,} characters. Use `for` loops.")
    source = source.removeprefix("\ufeff")
    if (parse_version(source) or (3,))[0] != 3:
        raise UserError(
            "it is not OpenQASM 3, and OpenQASM 2 has no inputs to take the features. From Qiskit,"
            " write the circuit with `qasm3.dump` before binding its parameters. Or begin it with"
            " `OPENQASM 3;`, declare `input float x0;` and so on, and use those in its angles."
        )
    lexer = qasm3Lexer(InputStream(source))
    parser = qasm3Parser(CommonTokenStream(lexer))
    # The default mode looks at the whole context again for every gate, to the same effect.
    parser._interp.predictionMode = PredictionMode.SLL
    for reader in lexer, parser:
        reader.removeErrorListeners()
        reader.addErrorListener(_Refusal())
    tree = parser.program()
    try:
        return QASMNodeVisitor().visitProgram(tree).statements if tree.statementOrScope() else []
    except QASM3ParsingError as error:
        # Without the place, which is written another way here, and without dumps of the tree.
        problem = re.sub(r"^L\d+:C\d+: |, but received.*", "", str(error))
        raise UserError(f"line {error.line}: {problem[:100]}.") from None
