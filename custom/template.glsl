// PostFX calls `effect` for each pixel, and compiles this text again as you type.

// Each uniform is a setting in the panel, and can be keyframed. The comment is its tooltip.
uniform vec3 tint = vec3(1.0, 0.72, 0.45);  // @color The color of the corners
uniform float amount = 0.7;                 // @range(0, 1) How much of it shows
// Other tags: @choice(One, Two) for an int, @pixels, @angle, @distance and @label(Name).
// A bool is a checkbox, and a sampler2D an image.

// The color space: linear (scene light), gamma, or display (after the view transform).
#pragma space linear

// Take the parameters that you need: color, uv, pixel, texel, time, depth, normal, mask, previous.
// vec3 color is straight and keeps the picture's alpha; vec4 color is premultiplied.
vec3 effect(vec3 color, vec2 uv)
{
  float corner = smoothstep(0.2, 0.7, distance(frame_uv(uv), vec2(0.5)));
  return mix(color, luma(color) * tint, amount * corner);
}

// Other pixels:  color_at(uv), depth_at(uv), normal_at(uv), mask_at(uv), previous_at(uv).
// More passes:   "#pragma pass small 0.5" runs your function `small` first, at half the size.
//                Later passes read it with small_at(uv).
// Shadertoy:     replace this text with a `mainImage` shader. iChannel0 is the picture.
