"""Unity's names and numbers, which import and export share."""

from __future__ import annotations

from ...effects.unity_grade import CHANNELS

# The GUIDs of the scripts. A component's own name may be empty.
PROFILE_SCRIPT = "d7fd9488000d3734a9e00ee676215985"
URP_SCRIPTS = {
    "Bloom": "0b2db86121404754db890f4c8dfe81b2",
    "ChannelMixer": "cdfbdbb87d3286943a057f7791b43141",
    "ChromaticAberration": "81180773991d8724ab7f2d216912b564",
    "ColorAdjustments": "66f335fb1ffd8684294ad653bf1c7564",
    "ColorCurves": "3eb4b772797da9440885e8bd939e9560",
    "ColorLookup": "e021b4c809a781e468c2988c016ebbea",
    "DepthOfField": "c01700fd266d6914ababb731e09af2eb",
    "FilmGrain": "29fa0085f50d5e54f8144f766051a691",
    "LensDistortion": "c5e1dc532bcb41949b58bc4f2abfbb7e",
    "LiftGammaGain": "5485954d14dfb9a4c8ead8edb0ded5b1",
    "MotionBlur": "ccf1aba9553839d41ae37dd52e9ebcce",
    "ShadowsMidtonesHighlights": "558a8e2b6826cf840aae193990ba9f2e",
    "SplitToning": "70afe9e12c7a7ed47911bb608a23a8ff",
    "Tonemapping": "97c23e3b12dc18c42a140437e53d3951",
    "Vignette": "899c54efeace73346a0a16faa3afe726",
    "WhiteBalance": "221518ef91623a7438a71fef23660601",
}
URP_NOT_EXPORTED = {
    "PaniniProjection": "fb60a22f311433c4c962b888d1393f88",
    "ScreenSpaceLensFlare": "06437c1ff663d574d9447842ba0a72e4",
}
# Skies, shadows and the like, which belong to how the scene is rendered.
HDRP_LIGHTING = {
    "CloudLayer": "e88178bb13f64a54f90d6cd6ef7aa9a1",
    "ContactShadows": "56b145d2b9ee1ac4f846968484e7485a",
    "DiffusionProfileList": "7a7ff42a8c5be6646ad3975f3a54c1eb",
    "GlobalIllumination": "42ef2681fa3dc8c4fa031f044e68c63f",
    "GradientSky": "a81bcacc415a1f743bfdf703afc52027",
    "HDRISky": "59b6606ef2548734bb6d11b9d160bc7e",
    "HDShadowSettings": "7ddcec8a8eb2d684d833ac8f5d26aebd",
    "HighQualityLineRendering": "8c604242b4dd4c8caa4d1944b94189e0",
    "IndirectLightingController": "f034cba68ab55e046ae1445a42f18c0e",
    "LightCluster": "2f1984a7ac01bf84b86559f7595cdc68",
    "MicroShadowing": "32b6af8f7ad32324cb6941c3290e5895",
    "PathTracing": "31394aa05878563408489d5c1688f3a0",
    "PhysicallyBasedSky": "d877ec3e844f2ca46830012e8e79319b",
    "ProceduralSky": "3df29e7cc05fbec4aa43e06ea875565d",
    "RayTracingSettings": "d877a03bef431a847adca8ab343db3e1",
    "RecursiveRendering": "46a79c9cffef5cc469553b1341c2ecdf",
    "ScreenSpaceReflection": "384c4d03a551c44448145f4093304119",
    "ScreenSpaceRefraction": "5e17fad69ea181b4483974138b566975",
    "SubSurfaceScattering": "464ccca2a3ef3ce429c63a5b5cd3be58",
    "VisualEnvironment": "0d7593b3a9277ac4696b20006c21dde2",
    "VolumetricClouds": "7e9e4ed5a6f56fb4ebd693e39684f36f",
    "VolumetricLightingController": "4910d90e50201484ba448b791a192696",
    "WaterRendering": "a76fd08475e21554b8f284f723dd7cf8",
}
HDRP_SCRIPTS = HDRP_LIGHTING | {
    "AmbientOcclusion": "9008a067f4d626c4d8bc4bc48f04bb89",
    "Bloom": "24f077503be6ae942a1e1245dbd53ea9",
    "ChannelMixer": "a7649d9368d3a5c4ab8ad01a63e04962",
    "ChromaticAberration": "598e2d32e2c7b0c418e030c3236d663a",
    "ColorAdjustments": "4b8bcdf71d7fafa419fca1ed162f5fc9",
    "ColorCurves": "4bff652df78c97c4f963064ad1f34619",
    "DepthOfField": "aaa3b8214f75b354e9ba2caadd022259",
    "ExponentialFog": "2150ee00179b2f4418ea8b21a7e98eea",
    "Exposure": "2d08ce26990eb1a4a9177b860541e702",
    "FilmGrain": "5a6b00fcf518bb94a90b408492e07b44",
    "Fog": "953beb541740ddc499d005ee80c9ff29",
    "LensDistortion": "9c1bfcd0f0fa7b8468f281d6bbbaf320",
    "LiftGammaGain": "da5ab44aadfb1804db5fd470983ac1b8",
    "MotionBlur": "bcf384b154398e341b6b29969c078198",
    "PaniniProjection": "4b709909182ba0943abef2c49ed59205",
    "ScreenSpaceLensFlare": "15cc4c5fcb677014ebdc0d8be227b40c",
    "ShadowsMidtonesHighlights": "6b24b200358312b4fa1004e2431c2f1f",
    "SplitToning": "0775cbb206825d541bf6c0297ee524ca",
    "Tonemapping": "f086a068d4c5889438831b3ae9afc11c",
    "Vignette": "2c1be1b6c95cd2e41b27903b9270817f",
    "VolumetricFog": "29b00527f85bb3346a4d2cb710971587",
    "WhiteBalance": "b51a78e223a2e504bb88a059b55229ea",
}
V2_SCRIPTS = {
    "AmbientOcclusion": "c1cb7e9e120078f43bce4f0b1be547a7",
    "AutoExposure": "b3f6f3f7c722b4544b97e3c75840aa33",
    "Bloom": "48a79b01ea5641d4aa6daa2e23605641",
    "ChromaticAberration": "6050e2d5de785ce4d931e4dbdbf2d755",
    "ColorGrading": "adb84e30e02715445aeb9959894e3b4d",
    "DepthOfField": "556797029e73b2347956b6579e77e05b",
    "Grain": "d65e486e4de6e5448a8fbb43dc8756a0",
    "LensDistortion": "9b77c5407dc277943b591ade9e6b18c5",
    "MotionBlur": "b94fcd11afffcb142908bfcb1e261fba",
    "ScreenSpaceReflections": "7a34fa72bd4185749832024e9c8010bf",
    "Vignette": "40b924e2dad56384a8df2a1e111bb675",
}

# By component: Unity's name for each plain number of the Unity Grade effect.
GRADE_NUMBERS = {
    "WhiteBalance": {"temperature": "temperature", "tint": "tint"},
    "ColorAdjustments": {
        "contrast": "contrast",
        "hue_shift": "hueShift",
        "saturation": "saturation",
    },
    "SplitToning": {"balance": "balance"},
    "ChannelMixer": {f"{a}_from_{b}": f"{a}Out{b.title()}In" for a in CHANNELS for b in CHANNELS},
    "ShadowsMidtonesHighlights": {
        f"{tones}_{end}": tones + end.title()
        for tones in ("shadows", "highlights")
        for end in ("start", "end")
    },
}
CURVES = {"combined": "master", "red": "red", "green": "green", "blue": "blue"}
VERSUS = {
    "hue_vs_hue": "hueVsHue",
    "hue_vs_sat": "hueVsSat",
    "sat_vs_sat": "satVsSat",
    "lum_vs_sat": "lumVsSat",
}
TONE_METHODS = ("linear", "unity_neutral", "unity_aces", "unity_custom")  # in Unity's order

GRAIN = 0.3  # our intensity over Unity's, worked out from the noise of Post Processing v2
GRAIN_SIZES = (1.0, 1.0, 1.5, 1.5, 1.5, 1.5, 1.5, 1.5, 2.2, 2.2, 1.5)  # by type: thin to large
FRAME_WIDTH = 1920.0
# The radius in pixels of a circle of confusion 1 mm wide on the sensor; ours is for one 36 mm wide.
OUR_BOKEH, URP_BOKEH, V2_BOKEH = FRAME_WIDTH / 72, 14.0, 1080 / 48
GAUSSIAN_RADIUS = 6.0  # pixels, at URP's Max Radius of 1
