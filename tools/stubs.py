"""Writes `typings/`: fake-bpy-module's stubs, with what is true while Springworks runs.

Those stubs cannot know the properties that an extension registers, and allow None for members
that are always there when Blender calls a panel or an operator. Pyright prefers `typings/`.
Run this with the Python that has fake-bpy-module.
"""

import re
import shutil
import sysconfig
from pathlib import Path

TYPINGS = Path(__file__).resolve().parents[1] / "typings"
REGISTERED = {
    "Object": "properties.ObjectSettings",
    "Scene": "properties.SceneSettings",
    "PoseBone": "typing.Any",
}
CALLED_BACK = ("Gizmo", "GizmoGroup", "Menu", "Operator", "Panel", "UIList")
# Their members follow from their `type`.
OF_MANY_KINDS = "Constraint|Gizmo|Modifier|Node|NodeSocket|NodeTree|NodeTreeInterfaceItem|Space"
NEVER_FAIL = "new|copy|to_mesh|new_socket"  # they raise an error sooner than return None
NEVER_NONE = {
    "Context": "area collection object preferences region region_data scene screen space_data "
    "view_layer window_manager workspace",
    "DepsgraphUpdate": "id",
    "FCurve": "driver",
    "ID": "original animation_data_create copy",
    "NodeTree": "interface",
    "Object": "pose",
    "Menu": "layout",
    "Operator": "layout",
    "Panel": "layout",
    "RigidBodyWorld": "effector_weights",
    "Scene": "view_settings",
    "ViewLayer": "depsgraph",
}


def _amended(definition: str) -> str:
    header, _, body = definition.partition("\n")
    name = header.removeprefix("class ").partition("(")[0]
    for member in NEVER_NONE.get(name, "").split():
        body = re.sub(rf"(def {member}\(self\) ->) (?:None \| )*([\w.]+).*:", r"\1 \2:", body)
        body = re.sub(rf"(\n    {member}: \w+) \| None", r"\1", body)
    if name == "Context":  # this member hides the decorator, which leaves the others untyped
        body = re.sub(r"\n    property: .*", "", body)
    if name == "UILayout":  # a button's properties are those of its operator
        body = body.replace("-> None | OperatorProperties:", "-> typing.Any:")
        body = re.sub(r"icon: typing.Literal\[[\w.]+IconItems\]", "icon: str", body)
    if name == "UIList":
        body = body.replace("bpy_prop_array[int]", "list[int]")
        body = body.replace("None | typing.Any | None", "typing.Any")
    if name in CALLED_BACK:
        body = re.sub(r"context: (None \| )?Context( \| None)*", "context: Context", body)
        body = re.sub(r"layout: (None \| UILayout|UILayout \| None)", "layout: UILayout", body)
    if name == "WindowManager":
        body = f"    springworks_modes: bpy_prop_collection_idprop[PropertyGroup]\n{body}"
    if name in ("PropertyGroup", "PoseBone", "Constraint", "RigidBodyWorld"):
        body = f"    id_data: typing.Any\n{body}"
    if name == "Object":  # its type decides
        body = re.sub(r"\n    data: (\([^)]*\)|.*)", "\n    data: typing.Any", body)
    if name == "ID":
        body = f"    animation_data: AnimData | None\n    springworks: typing.Any\n{body}"
    if name == "BlendData":
        body = re.sub(r"ids: [^,)]*Sequence\[ID\]", "ids: collections.abc.Iterable[ID]", body)
    if name == "bpy_prop_array":
        body = f"    def __getitem__(self, key: int | slice) -> typing.Any: ...\n{body}"
        body = f"    def __iter__(self) -> collections.abc.Iterator[typing.Any]: ...\n{body}"
    body = body.replace("-> FCurve | list[FCurve]:", "-> FCurve:")  # given a single number's path
    body = re.sub(r"(socket_type|view_transform): typing.Literal\[.\w+.\]", r"\1: str", body)
    body = re.sub(
        r"(diffuse_color): bpy_prop_array.*", r"\1: collections.abc.Sequence[float]", body
    )
    if re.fullmatch(OF_MANY_KINDS, name):
        body = f"    def __setattr__(self, name: str, value: object) -> None: ...\n{body}"
        body = f"    def __getattr__(self, name: str) -> typing.Any: ...\n{body}"
    body = body.replace("-> bpy_prop | typing.Any:", "-> typing.Any:")
    body = re.sub(rf"(def (?:{NEVER_FAIL})\([^()]*\) -> \w+) \| None:", r"\1:", body)
    if name in REGISTERED:
        body = f"    springworks: {REGISTERED[name]}\n{body}"
    return f"{header}\n{body}"


def _as_sequences(stubs: str) -> str:
    """Vectors and matrices can be iterated, and made from NumPy's arrays."""
    stubs = re.sub(r"collections\.abc\.Sequence\[", "collections.abc.Iterable[", stubs)
    stubs = stubs.replace("class Euler:", "class Euler:\n    def __len__(self) -> int: ...")
    stubs = stubs.replace("col: MatrixAccess", "col: Matrix")
    for names, item in (("Euler|Quaternion|Vector", "float"), ("Matrix", "Vector")):
        stubs = re.sub(rf"class ({names}):", rf"class \1(collections.abc.Sequence[{item}]):", stubs)
    return stubs


def main() -> None:
    for package in ("bpy", "mathutils"):
        stubs = Path(sysconfig.get_path("purelib"), f"{package}-stubs")
        shutil.copytree(stubs, TYPINGS / package, dirs_exist_ok=True)
    vectors = TYPINGS / "mathutils" / "__init__.pyi"
    vectors.write_text(_as_sequences(vectors.read_text("utf-8")), "utf-8")
    (TYPINGS / ".gitignore").write_text("*\n")
    types = TYPINGS / "bpy" / "types" / "__init__.pyi"
    parts = re.split(r"^(?=class )", types.read_text("utf-8"), flags=re.MULTILINE)
    types.write_text("".join(map(_amended, parts)) + "from ....addon import properties\n", "utf-8")


if __name__ == "__main__":
    main()
