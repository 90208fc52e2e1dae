from bl_ext.user_default.postfx.scene import fcurves


def test_only_a_constant_key_that_plays_is_a_jump(scene):
    cube = scene.objects["Cube"]
    for frame, cube.location.x in ((1, 0), (5, 9), (9, 9)):
        cube.keyframe_insert("location", index=0, frame=frame)
    data = cube.animation_data
    for key in fcurves.curves_in(data)[0][0].keyframe_points:
        key.interpolation = "CONSTANT"

    def jumps():
        return [frame for frame in range(1, 30) if fcurves.has_jumped(cube, frame)]

    assert jumps() == [5]
    track = data.nla_tracks.new()
    track.strips.new("Blocking", 11, data.action)
    data.action = None
    assert jumps() == [15]
    track.mute = True
    assert jumps() == []
