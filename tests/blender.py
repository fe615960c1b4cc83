"""Takes Rigyard's exports through Blender, for tests/suite/exchange/blender.rs.

    python blender.py JOBS.json

Each job is {"move": {file, node, by, out}} or {"play": {rig, clip, times, out}}. Places are in glTF's axes.
"""

import json
import sys

import bpy
from mathutils import Vector


def start_empty():
    bpy.ops.wm.read_factory_settings(use_empty=True)


def move(file, node, by, out):
    """Imports a file, moves a node in the world, and exports it with its custom properties."""
    start_empty()
    bpy.ops.import_scene.gltf(filepath=file)
    moved = bpy.data.objects[node]
    world = moved.matrix_world.copy()
    world.translation += Vector((by[0], -by[2], by[1]))
    moved.matrix_world = world
    bpy.ops.export_scene.gltf(filepath=out, export_extras=True)


def play(rig, clip, times, out):
    """Plays a clip's action on the armature of another file, and writes where its bones are at each time."""
    start_empty()
    scene = bpy.context.scene
    bpy.ops.import_scene.gltf(filepath=rig)
    armature = next(it for it in scene.objects if it.type == "ARMATURE")
    armature.animation_data_clear()
    for bone in armature.pose.bones:
        bone.matrix_basis.identity()
    before = set(scene.objects)
    bpy.ops.import_scene.gltf(filepath=clip)
    baked = next(it for it in scene.objects if it.type == "ARMATURE" and it not in before).animation_data
    playing = armature.animation_data_create()
    playing.action, playing.action_slot = baked.action, baked.action_slot

    def bones_at(time):
        frame = time * scene.render.fps
        scene.frame_set(int(frame), subframe=frame % 1)
        places = {bone.name: armature.matrix_world @ bone.head for bone in armature.pose.bones}
        return {name: [at.x, at.z, -at.y] for name, at in places.items()}

    with open(out, "w") as file:
        json.dump([bones_at(time) for time in times], file)


with open(sys.argv[1]) as file:
    for job in json.load(file):
        for verb, arguments in job.items():
            {"move": move, "play": play}[verb](**arguments)
