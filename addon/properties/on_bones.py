"""Blender finds no path to a property group on a pose bone, so by itself it cannot key one."""

from bpy.types import FCurve, Object, PropertyGroup

_GROUPS = ("chain", "body")
_bone_names: dict[int, str] = {}  # by the address of a group; checked before each use


def _path_on_bone(group: PropertyGroup) -> str:
    bones, address = group.id_data.pose.bones, group.as_pointer()
    for is_fresh in (False, True):
        if is_fresh:
            _bone_names.clear()
            for bone in (bone for bone in bones if bone.is_property_set("springworks")):
                for name in _GROUPS:
                    _bone_names[getattr(bone.springworks, name).as_pointer()] = bone.name
        if bone := bones.get(_bone_names.get(address, "")):
            for name in _GROUPS:
                if getattr(bone.springworks, name) == group:
                    return f"{bone.path_from_id()}.springworks.{name}"
    raise ValueError(f"{group!r} is on no bone of its armature")


class OnBone:
    """Lets a script key and drive such a group like any other. List it first among the bases."""

    id_data: Object

    def path_from_id(self, name: str = "") -> str:
        assert isinstance(self, PropertyGroup)
        try:
            path = PropertyGroup.path_from_id(self)
        except ValueError:
            path = _path_on_bone(self)
        return f"{path}.{name}" if name else path

    def keyframe_insert(self, data_path: str, **options: object) -> bool:
        return self.id_data.keyframe_insert(self.path_from_id(data_path), **options)  # pyright: ignore

    def keyframe_delete(self, data_path: str, **options: object) -> bool:
        return self.id_data.keyframe_delete(self.path_from_id(data_path), **options)  # pyright: ignore

    def driver_add(self, path: str, index: int = -1) -> FCurve | list[FCurve]:
        return self.id_data.driver_add(self.path_from_id(path), index)

    def driver_remove(self, path: str, index: int = -1) -> bool:
        return self.id_data.driver_remove(self.path_from_id(path), index)
