/* Debanding: each pixel averages a spiral of samples that differ from it by less than a threshold. */

#include "lib/noise.glsl"

#define DEBAND_PAIRS 8

/* Samples count in opposite pairs, both or neither, so a gradient keeps its value beside an edge
 * and at the border. */
vec4 deband(vec2 uv, vec2 pixel, sampler2D source, vec2 source_size, float threshold, float radius, float dither)
{
  ivec2 at = ivec2(pixel);
  ivec2 to_border = min(at, ivec2(source_size) - 1 - at);
  vec4 own = texelFetch(source, at, 0);
  vec2 place = frame_pixel(uv);
  float lead = gradient_noise(place);
  float angle = TAU * random3(place, 0.0).x;
  vec2 direction = vec2(cos(angle), sin(angle));
  const mat2 golden_turn = mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689);

  vec4 sum = vec4(0.0);
  float total = 0.5;
  for (int i = 0; i < DEBAND_PAIRS; i++) {
    /* Whole pixels: a blend across an edge could pass for a band. */
    ivec2 offset = ivec2(round(to_pixels(direction) * radius * sqrt((float(i) + lead) / float(DEBAND_PAIRS))));
    offset = clamp(offset, -to_border, to_border);
    vec4 ahead = texelFetch(source, at + offset, 0) - own;
    vec4 behind = texelFetch(source, at - offset, 0) - own;
    vec4 apart = 255.0 * max(abs(ahead), abs(behind));
    float weight = clamp(2.0 - max(max3(apart.rgb), apart.a) / max(threshold, 1e-6), 0.0, 1.0);
    sum += weight * 0.5 * (ahead + behind);
    total += weight;
    direction = golden_turn * direction;
  }
  vec3 random = random3(place, frame_number());
  float covered = coverage(own);
  vec3 color = own.rgb + min(255.0 * covered, 1.0) * sum.rgb / total; /* Empty stays empty. */
  /* Triangular noise; it narrows toward black, which must stay black. */
  color += clamp(color, 0.0, dither / 255.0 * covered) * (random.y - random.z);
  return vec4(color, own.a);
}
