/* Blurs what an effect has worked out from a sharp depth, as far as the engine has blurred the
 * picture there. It is a diffusion in à-trous steps, which keeps the sum. */

#include "lib/a_trous.glsl"

/* How much of the step of this stride a pixel takes. Each step adds stride² / 2 to the variance, the
 * earlier ones have added (stride² - 1) / 6, and a disc has radius² / 4. The engine's pixel filter
 * adds about 0.18. */
float engine_blur_share(float radius, float stride)
{
  float variance = 0.25 * radius * radius + 0.18;
  return clamp((variance - (stride * stride - 1.0) / 6.0) / (0.5 * stride * stride), 0.0, 1.0);
}

float engine_blur_step(vec2 pixel, sampler2D source, sampler2D radii, int stride)
{
  float own = texelFetch(source, ivec2(pixel), 0).r, sum = own;
  float share = engine_blur_share(texelFetch(radii, ivec2(pixel), 0).r, float(stride));
  if (share > 0.0) {
    for (int i = 0; i < 9; i++) {
      ivec2 at = clamp(ivec2(pixel) + stride * neighbor(i), ivec2(0), textureSize(source, 0) - 1);
      float weight = tent_weight(neighbor(i)) / 16.0;
      weight *= min(share, engine_blur_share(texelFetch(radii, at, 0).r, float(stride)));
      sum += weight * (texelFetch(source, at, 0).r - own);
    }
  }
  return sum;
}
