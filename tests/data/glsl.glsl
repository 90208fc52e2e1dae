// A sample for the checks that all effects share: a half-size blur, laid in with distance.
uniform float radius = 6.0;  // @range(0, 64) @pixels How far the blur reaches
uniform vec3 tint = vec3(1.0, 0.8, 0.6);  // @color The colour of what is blurred

#pragma pass soft 0.5

vec4 soft(vec2 uv)
{
  vec2 reach = radius / buffer_size();
  return 0.5 * (color_at(uv + reach) + color_at(uv - reach));
}

vec4 effect(vec4 color, vec2 uv)
{
  return mix(color, soft_at(uv) * vec4(tint, 1.0), frame_uv(uv).y);
}
