"""Generated and damaged programs are refused with a message, or read as Qiskit reads them."""

import math
from contextlib import suppress

import numpy as np
import openqasm3
import pytest
from fuzzing import capped, fuzz, mutated
from hypothesis import event, reject
from hypothesis import strategies as st
from qiskit import QuantumCircuit, qasm3
from qiskit.circuit import ParameterVector
from qiskit.circuit.library import ZZFeatureMap, get_standard_gate_name_mapping
from qiskit.quantum_info import Statevector

from qbench.backends.native.program import compile_circuit
from qbench.backends.native.states import states
from qbench.circuits.feature_map import build_feature_map
from qbench.circuits.qasm import qasm
from qbench.circuits.qasm_reader import Reader
from qbench.circuits.qasm_syntax import statements
from qbench.circuits.qasm_writer import feature_map_to_qasm
from qbench.errors import UserError

HEADER = 'OPENQASM 3.0;\ninclude "stdgates.inc";\ninput float a;\ninput float b;\n'
ROW = [0.37, 0.81]
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture(scope="module", autouse=True)
def _compiled_outside_the_cap():
    state_of(qasm(2, source=f"{HEADER} qubit q; rx(a) q;"), ROW)


def state_of(feature_map, row):
    real, imaginary = states(
        compile_circuit(feature_map.circuit), feature_map.angles(np.array([row]))
    )
    return (real + 1j * imaginary)[0]


def assert_same_state(ours, theirs):
    assert abs(np.vdot(ours, theirs)) == pytest.approx(1, abs=1e-9)


def qiskits_state(source, row):
    """Inputs are bound in the order declared, whether a gate uses them or not."""
    circuit = qasm3.loads(source).remove_final_measurements(inplace=False)
    inputs = [s for s in statements(source) if isinstance(s, openqasm3.ast.IODeclaration)]
    values = {each.identifier.name: value for each, value in zip(inputs, row, strict=True)}
    bound = circuit.assign_parameters({p: values[p.name] for p in circuit.parameters})
    return Statevector(bound).data


def formulas(leaves, operators, wrappers):
    """With few brackets, so that precedence matters."""
    return st.recursive(
        st.sampled_from(leaves),
        lambda inner: (
            st.builds("{} {} {}".format, inner, st.sampled_from(operators), inner)
            | st.builds(str.format, st.sampled_from(wrappers), inner)
        ),
        max_leaves=8,
    )


@st.composite
def calls(draw, qubits, symbols, gates):
    name = draw(st.sampled_from(sorted(gates)))
    n_angles, n_qubits = gates[name]
    choices = st.sampled_from(["inv", "pow(2)", "pow(-1)", "ctrl", "negctrl"])
    modifiers = draw(st.lists(choices, max_size=min(2, len(qubits) - n_qubits)))
    if name == "cu":  # Qiskit's inverse of a controlled `cu` does not undo it
        modifiers = [modifier for modifier in modifiers if modifier != "inv"]
    n_qubits += sum("ctrl" in modifier for modifier in modifiers)
    # Qiskit cannot modify most gates while their angles are symbols.
    leaves = ["pi", "0.3", "1.5e0", *(() if modifiers else symbols)]
    angles = [draw(formulas(leaves, "+-*", ["-{}", "({})", "{} / 3.0"])) for _ in range(n_angles)]
    call = name + f"({', '.join(angles)})" * bool(angles)
    operands = draw(st.permutations(qubits))[:n_qubits]
    return f"{' @ '.join([*modifiers, call])} {', '.join(operands)};"


@st.composite
def programs(draw):
    gates = {gate.name: (gate.num_params, gate.num_qubits) for gate in qasm3.STDGATES_INC_GATES}
    body = draw(st.lists(calls(["u", "v", "w"], ["turn"], gates), max_size=3))
    qubits = ["q[0]", "q[-1]", "middle[0]", "r"]
    main = draw(st.lists(calls(qubits, ["a", "b"], gates), min_size=1, max_size=6))
    own = draw(st.lists(calls(qubits, ["a", "b"], {"own": (1, 3)}), max_size=1))
    return "\n".join(
        [
            f"{HEADER}gate own(turn) u, v, w {{ {' '.join(body)} }}",
            "qubit[3] q; qubit r; let middle = q[1:1]; U(a, b, 1) q; ry(b) r; crx(1) r, q;",
            *draw(st.permutations(main + own)),
        ]
    )


@fuzz(source=programs(), examples=25)
def test_fuzz_programs_give_qiskits_state(source):
    try:
        theirs = qiskits_state(source, ROW)
    except (TypeError, qasm3.QASM3ImporterError):  # at `own(a - a)`, and at `turn * turn` in it
        reject()
    assert_same_state(state_of(qasm(2, source=source), ROW), theirs)


@st.composite
def qiskit_circuits(draw):
    x, circuit = ParameterVector(draw(st.sampled_from(["x", "θ", "my x"])), 12), QuantumCircuit(4)
    for place, each in enumerate(x):
        circuit.r(each, place, place % 4)
    angles = [x[10], -(x[2] ** 2), 2 / x[1] - 1, (x[0] - x[11]).sin() * x[3], 2 ** -x[4], 1e-5, -3]
    library = get_standard_gate_name_mapping()
    names = sorted(set(library) - {"measure", "reset", "delay", "global_phase"})
    for name in draw(st.lists(st.sampled_from(names), max_size=6)):
        gate = library[name]
        gate = gate.base_class(*(draw(st.sampled_from(angles)) for _ in gate.params))
        circuit.append(gate, draw(st.permutations(range(4)))[: gate.num_qubits])
    return circuit


@fuzz(circuit=qiskit_circuits(), examples=20)
def test_fuzz_qiskit_circuits_as_objects_and_as_files(circuit):
    row = np.linspace(0.1, 1.2, 12)
    expected = Statevector(circuit.assign_parameters(row)).data
    assert_same_state(state_of(build_feature_map(circuit, 12), row), expected)
    assert_same_state(state_of(qasm(12, source=qasm3.dumps(circuit)), row), expected)


PYTHONS = {
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "exp", "log", "sqrt", "pi")},
    **{f"arc{name}": getattr(math, f"a{name}") for name in ("sin", "cos", "tan")},
    "abs": abs,
    "mod": math.fmod,
    "floor": lambda x: float(math.floor(x)),
}
FUNCTIONS = [f"{name}({{}})" for name in PYTHONS if name not in ("pi", "mod")]


@fuzz(
    formula=formulas(
        ["a", "b", "pi", "0.0", "1.0", "2.5", "1e-3"],
        ["+", "-", "*", "/", "**"],
        ["-{}", "({})", "({})", "mod({}, 0.3)", *FUNCTIONS],
    ),
    examples=150,
)
def test_fuzz_formulas_have_pythons_value_and_keep_it_when_exported(formula):
    try:
        expected = float(eval(formula, PYTHONS | dict(zip("ab", ROW, strict=True))))
    except (ArithmeticError, ValueError, TypeError):  # the last is for a complex number
        expected = None
    try:
        read = qasm(2, source=f"{HEADER} qubit q; rx({formula}) q;")
        angle = read.angles(np.array([ROW])).item()
    except UserError:
        assert expected is None or not math.isfinite(expected)
        return
    # An infinite part, at which Python stops, can leave a finite whole.
    assert expected is None or angle == pytest.approx(expected, rel=1e-6)
    exported = qasm(2, source=feature_map_to_qasm(read, 2))
    assert exported.angles(np.array([ROW])).item() == angle


TYPED = f"""{HEADER}qubit[3] q;
bit[3] c;
gate pair(t) u, v {{ cx u, v; rz(2 * t) v; cx u, v; }}
h q; // all three
let ends = q[{{0, 2}}];
ry(a / 2 - 0.5) ends;
pair((pi - a) * (pi - b)) q[0], q[1];
negctrl @ inv @ pow(2) @ sx q[2], q[-2];
rx(-b) q[1:2];
c = measure q;
"""
LOOPS = """const int n = 3;
input array[float[64], n] x;
qreg q[n];
for int i in [0:n - 1] {
  h q[i];
  for float k in {0.5, 1} { rzz(k * exp(-x[i] ** 2)) q[i], q[(i + 1) % n]; }
}
"""
WORDS = [
    *("a", "b", "q", "q[1]", "pi", "2", "3", "1.5", "h", "cx", "rz", "gphase", "U", "$0", "**"),
    *("ctrl @", "inv @", "pow(3) @", "gate", "let", "qubit", "input", "for", "const", "measure"),
    *("reset q;", "barrier;", "if", "else", "box", "delay[1ns]", "def", "cal", "pragma", "/*"),
]


def damaged():
    with pytest.warns(DeprecationWarning):
        return mutated(
            TYPED, LOOPS, qasm3.dumps(ZZFeatureMap(2, reps=1)), tokens=WORDS, most_edits=2
        )


@fuzz(source=damaged(), examples=200, seconds=20)
def test_fuzz_damaged_programs_are_refused_or_give_qiskits_state(source):
    try:
        program = Reader(source)
        row = np.linspace(0.3, 0.9, program.n_inputs)
        feature_map = qasm(len(row), source=source)
        feature_map.angles(np.array([row]))
    except UserError as error:
        assert str(error).isprintable()
        return
    if program.n_qubits > 6 or len(source) > 2000:
        return
    ours, theirs = state_of(feature_map, row), None
    with suppress(Exception):
        theirs = qiskits_state(source, row)
    if theirs is not None:
        event("compared with Qiskit")
        assert_same_state(ours, theirs)


@fuzz(source=damaged().filter(lambda source: len(source) < 2000), examples=60)
def test_fuzz_the_quick_parser_gives_the_default_ones_tree(source):
    ours = theirs = []
    with suppress(ValueError, RecursionError):
        ours = statements(source)
    with suppress(Exception):
        theirs = openqasm3.parse(source.removeprefix("\ufeff")).statements
    assert ours == theirs


@pytest.mark.slow
@pytest.mark.parametrize(
    "body",
    [
        "for int i in [0:99999] { let s = q[0:49999]; }",
        "for int i in [0:99999] { rx(" + ("(" + "a * " * 99 + "a) + ") * 99 + "a) q[0]; }",
        "qubit[50000] r; qubit[50000] s; cswap q, r, s;",
        "ctrl @ pow(400000) @ cx q[0], q[1], q[2];",
        f"ctrl(9999) @ id {', '.join(f'q[{k}]' for k in range(9999))}, q[10000:];",
        "gate g0 r { h r; }"
        + "".join(f"gate g{k + 1} r {{ g{k} r; g{k} r; }}" for k in range(60))
        + "g60 q[0];",
    ],
    ids=["slices", "terms", "broadcast", "control", "operands", "definitions"],
)
def test_a_short_program_of_endless_work_is_refused_within_the_cap(body):
    with capped(), pytest.raises(UserError, match="limit of 500,000 steps"):
        qasm(2, source=f"{HEADER} qubit[50000] q; {body}")


@pytest.mark.slow
@pytest.mark.parametrize(
    "body",
    [
        "rx(a) q[0];" * 45_000,
        "for int i in [0:14998] { cx q[i], q[i + 1]; } rz(a) q[14999];"
        "for int i in [14998:-1:0] { cx q[i], q[i + 1]; }",
        "for int i in [0:9999] { rx(" + "sin(" * 30 + "a + i" + ")" * 30 + ") q[0]; }",
    ],
    ids=["longest text", "ladder", "deep formulas"],
)
def test_programs_near_the_limits_are_read_within_the_cap(body):
    with capped(seconds=20):
        feature_map = qasm(2, source=f"{HEADER} qubit[15000] q; {body}")
        assert len(feature_map.angles(np.zeros((500, 2)))) == 500
