"""Writes Geometry Nodes trees as formulas."""

from collections.abc import Mapping
from typing import TypeVar

from bpy.types import NodeSocket, NodeTree

from ..compat import set_node_mode

_COLUMN, _ROW = 200, 220


class Socket:
    """An output of a node. Arithmetic on it adds nodes."""

    def __init__(self, tree: "Tree", output: NodeSocket, depth: int) -> None:
        self.tree, self.output, self.depth = tree, output, depth

    def _with(self, operation: str, *values: "Operand") -> "Socket":
        if not any(isinstance(v, Socket) and v.output.type == "VECTOR" for v in values):
            return self.tree.math(operation, *values)
        return self.tree.vector_math(operation, *values)

    def __add__(self, other: "Operand") -> "Socket":
        return self._with("ADD", self, other)

    def __sub__(self, other: "Operand") -> "Socket":
        return self._with("SUBTRACT", self, other)

    def __rsub__(self, other: "Operand") -> "Socket":
        return self._with("SUBTRACT", other, self)

    def __mul__(self, other: "Operand") -> "Socket":
        return self._with("MULTIPLY", self, other)

    def __truediv__(self, other: "Operand") -> "Socket":
        """Blender gives 0 for a division by 0."""
        return self._with("DIVIDE", self, other)

    def __rtruediv__(self, other: "Operand") -> "Socket":
        return self._with("DIVIDE", other, self)

    __radd__, __rmul__ = __add__, __mul__


Number = Socket | float
Point = Socket | tuple[float, float, float]
Operand = Number | Point
Key = TypeVar("Key", bound=int | str)


class Tree:
    def __init__(self, group: NodeTree) -> None:
        self.group = group
        self._heights: dict[int, int] = {}

    def outputs(self, kind: str, inputs: Mapping[Key, object], **options: object) -> list[Socket]:
        """Add a node. Its inputs go by name or number, and a list fills a multiple input."""
        node = self.group.nodes.new(kind if "Node" in kind else f"GeometryNode{kind}")
        for name, value in options.items():
            if name == "mode":
                set_node_mode(node, str(value))
            else:
                setattr(node, name, value)
        depth = 0
        for name, given in inputs.items():
            for value in given[::-1] if isinstance(given, list) else [given]:
                if isinstance(value, Socket):
                    self.group.links.new(value.output, node.inputs[name])
                    depth = max(depth, value.depth + 1)
                else:
                    node.inputs[name].default_value = value
        self._heights[depth] = self._heights.get(depth, -1) + 1
        node.location = (_COLUMN * depth, -_ROW * self._heights[depth])
        return [Socket(self, output, depth) for output in node.outputs]

    def node(self, kind: str, *inputs: object, **options: object) -> Socket:
        """The first output of a node whose inputs are in the same order in every Blender."""
        return self.outputs(kind, dict(enumerate(inputs)), **options)[0]

    def named(self, kind: str, inputs: Mapping[Key, object], **options: object) -> Socket:
        return self.outputs(kind, inputs, **options)[0]

    def math(self, operation: str, *values: Operand) -> Socket:
        return self.node("ShaderNodeMath", *values, operation=operation)

    def vector_math(self, operation: str, *values: Operand) -> Socket:
        found = self.outputs("ShaderNodeVectorMath", dict(enumerate(values)), operation=operation)
        return found[operation in ("LENGTH", "DOT_PRODUCT")]

    def least(self, a: Number, b: Number) -> Socket:
        return self.math("MINIMUM", a, b)

    def most(self, a: Number, b: Number) -> Socket:
        return self.math("MAXIMUM", a, b)

    def clamp(self, value: Number, low: Number, high: Number) -> Socket:
        return self.node("ShaderNodeClamp", value, low, high)

    def ramp(self, value: Number, given: tuple, wanted: tuple, shape: str = "LINEAR") -> Socket:
        """From one range to another, held at both ends."""
        return self.node("ShaderNodeMapRange", value, *given, *wanted, interpolation_type=shape)

    def point(self, x: Number = 0.0, y: Number = 0.0, z: Number = 0.0) -> Point:
        if isinstance(x, Socket) or isinstance(y, Socket) or isinstance(z, Socket):
            return self.node("ShaderNodeCombineXYZ", x, y, z)
        return (x, y, z)

    def components(self, vector: Socket) -> list[Socket]:
        return self.outputs("ShaderNodeSeparateXYZ", {0: vector})

    def switch(self, kind: str, condition: Socket, if_not: Operand, if_so: Operand) -> Socket:
        """Only the branch that is taken is evaluated."""
        return self.node("Switch", condition, if_not, if_so, input_type=kind)

    def join(self, geometries: list[Socket]) -> Socket:
        return geometries[0] if len(geometries) == 1 else self.node("JoinGeometry", geometries)

    def moved(self, geometry: Socket, **changes: Point) -> Socket:
        inputs = {name.title(): value for name, value in changes.items()}
        return self.named("Transform", {0: geometry, **inputs})
