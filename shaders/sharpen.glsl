/* Contrast-adaptive sharpening, after the idea of AMD's FidelityFX CAS: an unsharp mask of four
 * taps, whose gain falls on hard edges. */

/* The gain falls as the darkest neighbor nears black against the brightest. That ratio means the
 * same at any exposure, and is small on a hard edge, where overshoot would show as a halo. */
vec4 sharpen(vec2 uv, vec2 pixel, vec2 texel, sampler2D source, float amount, float radius)
{
  vec4 own = texelFetch(source, ivec2(pixel), 0);
  vec3 color = straight(own);
  vec3 low = color;
  vec3 high = color;
  vec3 mean = vec3(0.0);
  for (int i = 0; i < 4; i++) {
    vec2 direction = (i < 2 ? vec2(1.0, 0.0) : vec2(0.0, 1.0)) * float(2 * (i & 1) - 1);
    vec4 other = tap(source, uv + radius * to_pixels(direction) * texel);
    /* Laid over the pixel's own color, so that an empty neighbor is no edge. */
    vec3 seen = other.rgb + max(1.0 - coverage(other), 0.0) * color;
    low = min(low, seen);
    high = max(high, seen);
    mean += 0.25 * seen;
  }
  float softness = clamp(luma(low) / max(luma(high), 1e-6), 0.0, 1.0);
  vec3 sharpened = color + 3.0 * amount * softness * (color - mean);
  vec3 overshoot = 0.25 * softness * (high - low);
  sharpened = clamp(sharpened, max(low - overshoot, min(low, vec3(0.0))), high + overshoot);
  return with_alpha_of(sharpened, own);
}
