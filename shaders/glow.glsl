/* The glow of Godot 4.6: a weighted sum of seven Gaussian mip levels (lib/engine_pyramid.glsl).
 *
 * To suppress fireflies, the first blur works on c / (1 + luma / fireflies), after Karis, "Tone
 * mapping" (2013). */

float glow_firefly_level(vec3 light, float fireflies) { return dot(light, vec3(0.299, 0.587, 0.114)) / fireflies; }

vec4 glow_compress(vec4 light, float fireflies)
{
  vec3 lit = max(light.rgb, 0.0);
  return vec4(lit / (1.0 + glow_firefly_level(lit, fireflies)), 1.0);
}

vec4 glow_source(
    vec4 compressed, float fireflies, float strength, float threshold, float fade, float bloom, float cap)
{
  vec3 light = strength * compressed.rgb / max(1.0 - glow_firefly_level(compressed.rgb, fireflies), 1e-3);
  float share = smoothstep(0.0, max(fade, 1e-6), max3(light) - threshold);
  return vec4(min(light * max(share, bloom), cap), 1.0);
}

vec4 glow_none(vec2 uv) { return vec4(0.0); }

vec4 glow_light(vec4 light) { return vec4(light.rgb, 1.0); }

/* Godot takes the map's sRGB values as they are. */
vec4 glow_mapped(vec4 glow, vec2 uv, sampler2D picture, vec2 picture_texel, float map_strength)
{
  vec2 place = clamp(frame_uv(uv), 0.5 * picture_texel, 1.0 - 0.5 * picture_texel);
  return vec4(glow.rgb * mix(vec3(1.0), linear_to_srgb(tap(picture, place).rgb), map_strength), 1.0);
}

vec4 glow_blend(vec4 color, vec4 glow, const int mode, float intensity, float white)
{
  if (mode == GLOW_MODE_SCREEN) {
    return add_light(color, min(glow.rgb, white) * (1.0 - color.rgb / white));
  }
  float kept = mode == GLOW_MODE_ADD ? 1.0 : (mode == GLOW_MODE_MIX ? 1.0 - intensity : 0.0);
  return add_light(vec4(color.rgb * kept, color.a), glow.rgb);
}

/* The lightening half of the W3C's soft light. */
vec3 glow_soft_light(vec3 color, vec3 glow)
{
  vec3 c = min(color, 1.0);
  vec3 lightest = mix(((16.0 * c - 12.0) * c + 4.0) * c, sqrt(max(c, 0.0)), step(0.25, c));
  return color + clamp(glow, 0.0, 1.0) * (lightest - c);
}
