"""Circuits in and out of OpenQASM 3, against Qiskit's own reader and simulator."""

import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from qiskit import QuantumCircuit, qasm2, qasm3
from qiskit.circuit import ParameterVector
from qiskit.circuit.library import (
    CU1Gate,
    CU3Gate,
    RXXGate,
    RZZGate,
    pauli_feature_map,
    zz_feature_map,
)
from qiskit.quantum_info import Statevector

from qbench import QuantumKernel
from qbench.backends.native.normal_form import normal_form
from qbench.circuits.circuit import Circuit, Layer
from qbench.circuits.feature_map import FeatureMap, build_feature_map
from qbench.circuits.pauli import pauli, zz
from qbench.circuits.qasm import qasm
from qbench.circuits.qasm_gates import STANDARD
from qbench.circuits.qasm_writer import circuit_to_qasm, feature_map_to_qasm
from qbench.circuits.size import size
from qbench.errors import UserError

HEADER = 'OPENQASM 3.0; include "stdgates.inc";\n'


def rows(n_features, spread=1.0):
    return np.random.default_rng(0).uniform(0.01, spread, (4, n_features))


def kernel(feature_map, X):
    return QuantumKernel(feature_map=feature_map)(X)


def qiskit_kernel(circuit, X):
    states = np.array([Statevector(circuit.assign_parameters(row)).data for row in X])
    return np.abs(states @ states.conj().T) ** 2


def assert_close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-10)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"paulis": ["Z", "YY", "XZY"], "entanglement": "linear", "reps": 1},
        {"data_map": "gaussian", "gamma": 3.0, "entanglement": "circular"},
    ],
    ids=["zz", "pauli", "gaussian"],
)
def test_twelve_inputs_exported_and_imported_again(options):
    original, X = pauli(12, **options), rows(12, 0.04)
    imported = qasm(12, source=feature_map_to_qasm(original, 12))
    assert kernel(original, X).min() > 1e-3
    assert_close(kernel(imported, X), kernel(original, X))
    # So it is simulated as quickly.
    assert normal_form(imported.circuit) == normal_form(original.circuit)


def test_qiskit_reads_an_export_and_binds_it_in_order():
    original, X = pauli(12, paulis=["Z", "XY"], reps=1, entanglement="linear"), rows(12, 0.1)
    theirs = qasm3.loads(feature_map_to_qasm(original, 12))
    assert_close(qiskit_kernel(theirs, X), kernel(original, X))
    by_angle = qasm3.loads(circuit_to_qasm(original.circuit))
    assert_close(qiskit_kernel(by_angle, original.angles(X)), kernel(original, X))


@pytest.mark.parametrize("paulis", [["Z", "ZZ"], ["Z", "YY"], ["Z", "ZXY"]])
def test_sizes_are_those_of_qiskits_circuits(paulis):
    theirs = pauli_feature_map(5, paulis=paulis, entanglement="linear")
    ours = size(pauli(5, paulis=paulis, entanglement="linear").circuit)
    assert ours == (5, theirs.depth(), theirs.size(), theirs.count_ops()["cx"])


def test_a_map_in_plain_numpy_is_exported_with_its_formulas():
    circuit = Circuit(1, (Layer("Y", ((0,),), (0,)), Layer("X", ((0,),), (1,))))
    mine = FeatureMap(
        circuit, lambda X: np.sin(-X) ** 2 * np.array([-1.5, 2]) + X[0, 0] * np.ones(2)
    )
    X = rows(2)[:1]
    assert_close(qasm(2, source=feature_map_to_qasm(mine, 2)).angles(X), mine.angles(X))
    branching = FeatureMap(circuit, lambda X: np.where(X > 0.5, X, 0))
    assert feature_map_to_qasm(branching, 2) is None


def test_inputs_bind_in_the_order_declared():
    source = "input float b; input array[float, 2] z; input angle a; qubit q;"
    source += "rx(a) q; ry(z[1]) q; rz(z[-2]) q; rx(b) q;"
    assert qasm(4, source=source).angles(np.array([[1.0, 2, 3, 4]])).tolist() == [[4, 3, 2, 1]]


def test_loops_constants_and_gate_definitions():
    source = """
        const int n = 4; input array[float[64], n] x; qubit[n] q; bit[n] c; reset q;
        gate couple(a, b) u, v { cx u, v; p(2 * (π - a) * (pi - b)) v; cx u, v; }
        for float factor in {2.0, 2} {
          h q[0:n / 2 - 1]; let rest = q[2:]; box { h rest; } barrier q; delay[9ns] q;
          for int i in [n - 1:-1:0] { float twice = factor * x[i]; p(twice) q[i]; }
          for int i in [0:n - 1] { couple(x[i], x[(i + 1) % n]) q[i], q[mod(i + 1, n)]; }
        }
        c = measure q;
    """
    expected = qiskit_kernel(zz_feature_map(4, entanglement="circular"), rows(4))
    assert_close(kernel(qasm(4, source=HEADER + source), rows(4)), expected)


def assert_reads_as_qiskit_does(statements):
    # Between rotations by the inputs, so that the kernel depends on what they do.
    turns = "".join(f"U(a + {k}, b, a * b) q[{k}];" for k in range(4))
    source = f"{HEADER} input float a; input float b; qubit[4] q; {turns} {statements} {turns}"
    assert_close(
        kernel(qasm(2, source=source), rows(2)), qiskit_kernel(qasm3.loads(source), rows(2))
    )


def call(name, qubits, angles=("a", "b", "0.7", "a - b")):
    n_angles = STANDARD[name].n_angles
    arguments = f"({', '.join(angles[:n_angles])})" * bool(n_angles)
    return f"{name}{arguments} {', '.join(f'q[{qubit}]' for qubit in qubits)};"


@pytest.mark.parametrize("name", ["U", *(gate.name for gate in qasm3.STDGATES_INC_GATES)])
def test_every_standard_gate_with_its_modifiers(name):
    qubits, numbers = [2, 0, 3][: STANDARD[name].n_qubits], ("0.3", "1.1", "0.7", "2.0")
    plain, fixed = call(name, qubits), call(name, [1, *qubits], numbers)
    inverse = f"ry(b) q; inv @ {call(name, qubits, numbers)} rx(a) q; negctrl @ pow(2) @ {fixed}"
    assert_reads_as_qiskit_does(f"{plain} rx(a) q; ctrl @ {fixed} {inverse}")


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["cx", "cx", "cx", "rz", "h", "sx", "rx"]), st.permutations(range(3))
        ),
        max_size=5,
    ),
    st.integers(0, 2),
    st.sampled_from(["", "h q[0];", "cx q[3], q[1];", "rz(b) q[2];"]),
)
def test_folding_ladders_never_changes_a_circuit(gates, qubit, stray):
    calls = [call(name, order[: STANDARD[name].n_qubits]) for name, order in gates]
    undoing = [text.replace("sx", "rx(-pi / 2)") for text in reversed(calls)]
    assert_reads_as_qiskit_does(" ".join([*calls, f"rz(a) q[{qubit}];", stray, *undoing]))


def test_a_qiskit_circuit_of_twelve_features():
    circuit, X = zz_feature_map(12, entanglement="linear"), rows(12, 0.05)
    ours = build_feature_map(circuit, 12)
    assert_close(kernel(ours, X), qiskit_kernel(circuit, X))
    assert size(ours.circuit) == size(zz(12, entanglement="linear").circuit)


def test_a_qiskit_circuit_that_is_changed_is_read_anew():
    x = ParameterVector("x", 1)
    for axis in "xy":  # gates of one name that differ only inside
        inner, circuit = QuantumCircuit(1, name="mine"), QuantumCircuit(1)
        inner.ry(x[0], 0)
        getattr(inner, f"r{axis}")(x[0], 0)
        circuit.append(inner.to_gate(), [0])
        for _ in range(2):
            assert_close(kernel(circuit, rows(1)), qiskit_kernel(circuit, rows(1)))
            circuit.rz(3 * x[0], 0)


def test_a_qiskit_circuit_with_functions_and_gates_of_its_own():
    x, circuit = ParameterVector("x", 3), QuantumCircuit(4)
    circuit.h(range(4))
    circuit.ecr(0, 1)
    circuit.ryy((x[0] * x[1]).sin() / 3 - (x[2] - 1) ** 2, 1, 2)
    circuit.mcx([0, 1, 2], 3)
    circuit.append(zz_feature_map(3).assign_parameters(x).to_gate(), [3, 0, 1])
    circuit.cry((1 / x[0]).arctan() + abs(-x[1]) ** 0.5, 3, 2)
    expected = qiskit_kernel(circuit, rows(3))
    circuit.measure_all()
    assert_close(kernel(build_feature_map(circuit, 3), rows(3)), expected)


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("h q\nh q;", "line 4: the syntax is wrong at 'h'"),
        ("h q; §", "line 3.*§"),
        ("h\xa0q;", r"line 3: the syntax is wrong at '\\xa0'"),
        ("h q", "line 3: the text ends early"),
        ("rx(a^2) q;", r"A power is written \*\*"),
        ("h $0;", "Export the circuit before transpiling"),
        ("h q[-3:1];", "outside 0 to 1"),
        ("let half = 1/2; rx(half * a) q;", "a qubit is needed"),
        ("gate g r { h q[0]; } ctrl @ g q[0], q[1];", "a qubit that it was not given"),
        ("gate g(t, t) r { rx(t) r; }", "declared twice"),
        ("gate g r { h r; } gate g r { x r; }", "declared twice"),
        ("hh q;", "line 3: unknown gate 'hh'. Did you mean 'h'"),
        ("rx(b) q;", "unknown name 'b'"),
        ("rx(1/2 * a) q;", "1/2 is 0. Write 1.0/2"),
        ("rx(1.0/0) q;", "divide by zero"),
        ("rx(q) q;", "a number is needed"),
        ("rx q;", "takes 1 angle"),
        ("h a;", "a qubit is needed"),
        ("h q[2];", "outside 0 to 1"),
        ("h q[a];", "whole number"),
        ("cx q[0], q[0];", "one qubit twice"),
        ("qubit[3] r; cx q, r;", "differ in size"),
        ("bit c; c = measure q[0]; h q[0];", "after measuring"),
        ("h q; reset q;", "cannot use this quantum reset"),
        ("if (a > 1) { h q; }", "cannot use this branching statement"),
        ("input float a;", "declared twice"),
        ("input int k;", "an input must be a float"),
        ("input float b;", "has 2 input.* given 1 features"),
        ('include "other.inc";', "only stdgates.inc"),
        ("gate g r { g r; } g q;", "calls itself"),
        ("for int i in [0:1000000000000] { }", "limit of 500,000 steps"),
        ("qubit[1000000000] r;", "limit of 500,000 steps"),
        ("pow(1000000000) @ h q;", "limit of 500,000 steps"),
        ("rx(9 ** 9 ** 9 ** 9) q;", "line 3"),
        pytest.param("h q;" * 200_000, "limit of 500,000 characters", id="long"),
    ],
)
def test_a_mistake_is_named_quickly(body, complaint, capsys):
    began = time.process_time()
    with pytest.raises(UserError, match=complaint):
        qasm(1, source=f"{HEADER}input float a; qubit[2] q;\n{body}")
    assert time.process_time() - began < 10
    assert not capsys.readouterr().err


def test_openqasm_2_is_refused_with_advice_that_works():
    x, circuit = ParameterVector("x", 1), QuantumCircuit(2)
    circuit.u(x[0], 1, 2, 0)
    circuit.u(1, x[0], 2, 1)
    for gate in CU1Gate(x[0]), CU3Gate(0.5, x[0], 1), RZZGate(x[0]), RXXGate(x[0]):
        circuit.append(gate, [0, 1])
    source = qasm2.dumps(circuit.assign_parameters([0.125]))
    with pytest.raises(UserError, match="OpenQASM 2 has no inputs"):
        qasm(1, source=source)
    edited = source.replace("2.0;", "3; input float x0;", 1).replace("0.125", "x0")
    assert_close(kernel(qasm(1, source=edited), rows(1)), qiskit_kernel(circuit, rows(1)))


def test_text_saved_on_windows():
    source = f"\ufeff{HEADER}input float a; // in radians\nqubit q;\nrx(a) q;\n"
    assert qasm(1, source=source.replace("\n", "\r\n")).angles(np.array([[2.0]])) == 2


def test_an_empty_file():
    with pytest.raises(UserError, match="declares no qubits"):
        qasm(1, source="// nothing")


def test_an_angle_that_is_not_a_number_never_becomes_a_kernel():
    encoding = qasm(1, source="input float a; qubit q; rx(log(a)) q;")
    with pytest.raises(UserError, match=r"NaN or infinite for the inputs \[0.\]"):
        kernel(encoding, np.array([[1.0], [0.0]]))
