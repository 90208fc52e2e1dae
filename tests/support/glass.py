"""Clear glass, and things made of it, before the camera of `scenes.stage`."""

import bpy


def glass(ior=1.5, **inputs):
    """Principled transmission, which EEVEE traces as a slab."""
    material = bpy.data.materials.new("Glass")
    if material.node_tree is None:
        material.use_nodes = True
    material.use_raytrace_refraction, material.thickness_mode = True, "SLAB"
    clear = {"Transmission Weight": 1, "Roughness": 0, "IOR": ior, "Base Color": (1, 1, 1, 1)}
    for name, value in (clear | inputs).items():
        material.node_tree.nodes["Principled BSDF"].inputs[name].default_value = value
    return material


def made_of(material, primitive, scale=(1, 1, 1), location=(0, 0, -1), **options):
    getattr(bpy.ops.mesh, f"primitive_{primitive}_add")(location=location, **options)
    made = bpy.context.object
    made.scale = scale
    made.data.materials.append(material)
    return made


def slab(material, **options):
    """A flattened cube that fills the view."""
    return made_of(material, "cube", (1, 1, 0.003), **options)
