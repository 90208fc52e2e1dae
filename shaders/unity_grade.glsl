/* The steps of Unity's color grading: white balance, contrast in a log space, split toning, wheels
 * and curves. effects/unity_grade.py puts them in each pipeline's order. */

#include "lib/lut_1d.glsl"

#define UNITY_GRADE_ENTRIES 257.0
#define UNITY_GRADE_GRAY 0.4135884 /* 0.18 in ACEScc. Unity turns LogC about the same number. */

vec3 unity_grade_times(vec3 color, mat3 weights) { return weights * clamp(color, -1e6, 1e6); }

vec3 unity_grade_floor(vec3 color) { return max(color, 0.0); }

vec3 unity_grade_line(vec3 color, float slope) { return mix(vec3(0.217638), color, slope); }

/* LogC at EI 1000 with no toe, 0.244161 log10(5.555556 x + 0.047996) + 0.386036, is scaled. */
vec3 unity_grade_log_c(vec3 color, float slope)
{
  float pivot = (UNITY_GRADE_GRAY - 0.386036) / 0.0735;
  vec3 stops = log2(max(5.555556 * color + 0.047996, 1e-9));
  return (exp2(mix(vec3(pivot), stops, slope)) - 0.047996) / 5.555556;
}

/* The same in ACEScc, which is a logarithm of x, or below 2^-15 of 2^-16 + x / 2. */
vec3 unity_grade_aces_cc(vec3 color, float slope)
{
  float dark = exp2(-15.0);
  vec3 stops = log2(max(color, 0.5 * (dark + max(color, 0.0))));
  vec3 scaled = exp2(mix(vec3(log2(0.18)), stops, slope));
  return min(scaled, 2.0 * scaled - dark);
}

/* Adobe's soft light. */
vec3 unity_grade_soft_light(vec3 base, vec3 tone)
{
  vec3 toward = mix(base - base * base, sqrt(max(base, 0.0)) - base, step(0.5, tone));
  return base + (2.0 * tone - 1.0) * toward;
}

vec3 unity_grade_split(
    vec3 color, vec3 split_shadows, vec3 split_highlights, float balance, vec3 weights)
{
  vec3 encoded = pow(max(color, 1e-30), vec3(1.0 / 2.2));
  float high = clamp(dot(min(encoded, 1.0), weights) + balance / 100.0, 0.0, 1.0);
  encoded = unity_grade_soft_light(encoded, mix(split_shadows, vec3(0.5), high));
  encoded = unity_grade_soft_light(encoded, mix(vec3(0.5), split_highlights, high));
  return pow(max(abs(encoded), 1e-30), vec3(2.2));
}

/* The columns of `filters` are those of shadows, midtones and highlights. */
vec3 unity_grade_ranges(vec3 color, mat3 filters, vec3 weights, float shadows_start,
                        float shadows_end, float highlights_start, float highlights_end)
{
  vec2 start = vec2(shadows_start, highlights_start);
  vec2 width = max(vec2(shadows_end, highlights_end) - start, 1e-6);
  vec2 above = smoothstep(vec2(0.0), width, dot(color, weights) - start);
  return color * (filters * vec3(1.0 - above.x, above.x - above.y, above.y));
}

vec3 unity_grade_wheels(vec3 color, vec3 add, vec3 power, vec3 times)
{
  color = color * times + add;
  return sign(color) * exp2(min(power * log2(max(abs(color), 1e-30)), 20.0));
}

vec3 unity_grade_lookup(sampler2D table, vec3 x)
{
  return lut_1d_lookup(table, UNITY_GRADE_ENTRIES, clamp(x, 0.0, 1.0) * (UNITY_GRADE_ENTRIES - 1.0));
}

/* Turns the hue of HSV, then scales the distance from gray. */
vec3 unity_grade_hues(
    vec3 color, sampler2D scales, sampler2D turns, float hue_shift, float saturation, vec3 weights)
{
  color = max(color, 0.0);
  float value = max3(color), chroma = value - min3(color);
  vec3 sixths = vec3(0.0, 2.0, 4.0) + (color.gbr - color.brg) / max(chroma, 1e-12);
  float hue = fract((value == color.r ? sixths.r : (value == color.g ? sixths.g : sixths.b)) / 6.0);
  vec3 scale = 2.0 * unity_grade_lookup(scales, vec3(hue, chroma / (value + 1e-4), luma(color)));
  hue += hue_shift / 360.0;
  hue += unity_grade_lookup(turns, vec3(hue)).r - 0.5;
  vec3 pure = clamp(abs(6.0 * fract(hue + vec3(0.0, 2.0, 1.0) / 3.0) - 3.0) - 1.0, 0.0, 1.0);
  color = value - chroma * (1.0 - pure);
  return mix(vec3(dot(color, weights)), color, (1.0 + saturation / 100.0) * scale.r * scale.g * scale.b);
}

/* Scene light goes through the curves as c / (1 + its brightest channel). */
vec3 unity_grade_curves(vec3 color, sampler2D table, bool is_hdr)
{
  color = unity_grade_lookup(table, is_hdr ? color / (1.0 + max(max3(color), 0.0)) : color);
  return is_hdr ? color / max(1.0 - max3(color), 1e-5) : color;
}
