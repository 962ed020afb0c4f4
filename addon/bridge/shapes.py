"""The measured shape of each object, kept until its geometry changes."""

from bpy.types import Mesh, Object, Scene

from .dependencies import Node, Part, upstream
from .digests import digests, mesh_digest
from .sampling import evaluated_meshes
from .solids import SHAPELESS, Solid, measure


class Shapes:
    def __init__(self) -> None:
        self.meshes: dict[Mesh, bytes] = {}  # every mesh that was read, and its digest then
        self._plain: dict[bytes, Solid] = {}
        self._evaluated: dict[int, tuple[object, Solid]] = {}

    def digest_of(self, obj: Object) -> bytes:
        if obj.type != "MESH":
            return b""
        if obj.data not in self.meshes:
            self.meshes[obj.data] = mesh_digest(obj.data)
        return self.meshes[obj.data]

    def inputs_of(self, nodes: list[Node]) -> list[object]:
        """All that these nodes evaluate from, the points of meshes included."""
        return [digests(nodes), [self.digest_of(n.owner) for n in nodes if n.part is Part.GEOMETRY]]

    def meshes_changed(self) -> bool:
        return any(mesh_digest(mesh) != known for mesh, known in self.meshes.items())

    def forget_evaluated(self) -> bool:
        known, self._evaluated = bool(self._evaluated), {}
        return known

    def start_over(self, scene: Scene, shaped: list[Node], frame: int, keep_edits: bool) -> None:
        """Prepare for a new reading. Shapes with modifiers are measured as they are at `frame`."""
        in_use = set(self.meshes.values())
        self._plain = {key: solid for key, solid in self._plain.items() if key in in_use}
        self.meshes = {}
        keys = {node: (frame, self.inputs_of(upstream([node]))) for node in shaped}
        known, self._evaluated = self._evaluated, {}
        for node, key in keys.items():
            if known.get(uid := node.owner.session_uid, (None,))[0] == key:
                self._evaluated[uid] = known[uid]
        if stale := [node for node in shaped if node.owner.session_uid not in self._evaluated]:
            meshes = evaluated_meshes(scene, stale, frame, keep_edits)
            for node, mesh in zip(stale, meshes, strict=True):
                self._evaluated[node.owner.session_uid] = (keys[node], measure(mesh))

    def solid_of(self, obj: Object) -> Solid:
        if obj.session_uid in self._evaluated:
            return self._evaluated[obj.session_uid][1]
        if not (key := self.digest_of(obj)):
            return SHAPELESS
        if key not in self._plain:
            self._plain[key] = measure(obj.data)
        return self._plain[key]
