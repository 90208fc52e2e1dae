/* What every shader includes: the frame's uniforms, color basics, and the steps that the pipeline
 * adds around effects. */

#define PI 3.14159265358979
#define TAU 6.28318530717959
#define FAR 1e9

/* "The frame" is the whole camera frame, also where the buffer holds only a part of it. */

vec2 buffer_size() { return fx_frame.image.xy; }
vec2 frame_size() { return fx_frame.rect.zw; }
float frame_scale() { return fx_frame.image.z; } /* Real pixels per reference pixel. */
float frame_number() { return fx_frame.clock.x; }
float frame_time() { return fx_frame.clock.y; }
float frame_rate() { return fx_frame.clock.z; }

vec2 frame_pixel(vec2 uv) { return uv * buffer_size() - fx_frame.rect.xy; }
vec2 frame_uv(vec2 uv) { return frame_pixel(uv) / frame_size(); }
vec2 buffer_uv(vec2 in_frame) { return (in_frame * frame_size() + fx_frame.rect.xy) / buffer_size(); }

/* A pixel may be wider than tall. Sizes, distances and angles are in square units, a pixel high. */

float pixel_aspect() { return fx_frame.optics.x; }
vec2 to_square(vec2 pixels) { return vec2(pixels.x * pixel_aspect(), pixels.y); }
vec2 to_pixels(vec2 square) { return vec2(square.x / pixel_aspect(), square.y); }
vec2 frame_extent() { return to_square(frame_size()); }
vec2 frame_place(vec2 uv) { return to_square(frame_pixel(uv)); }
float frame_aspect() { return frame_extent().x / frame_extent().y; }

/* atan(y, x), also on an axis, where Metal's fast math leaves it undefined. At the origin it is 0. */
float safe_atan(float y, float x)
{
  return y == 0.0 ? (x < 0.0 ? PI : 0.0) : x == 0.0 ? sign(y) * 0.5 * PI : atan(y, x);
}

/* `count`, in a form that no compiler can know: the uniform is a texel's width. A loop that is long or
 * rarely taken stays rolled up with this bound, and so costs the other pixels no registers. */
int not_unrolled(int count) { return count + int(min(fx_pass.v[0].x, 0.0)); }

/* The size of the target's texel. `main` sets it, and users' code reads it from outside `main`. */
vec2 fx_texel;

/* Bilinear, clamped at the border. */
vec4 tap(sampler2D source, vec2 uv) { return textureLod(source, uv, 0.0); }

/* The luminance weights of the working space, or of the display for a display-referred image.
 * `main` sets them. */
vec3 fx_luma;

float luma(vec3 color) { return dot(color, fx_luma); }
float max3(vec3 v) { return max(v.x, max(v.y, v.z)); }
float min3(vec3 v) { return min(v.x, min(v.y, v.z)); }
bool is_background(float depth) { return depth > 0.1 * FAR; }

/* The sRGB curve, continued above 1, and as a straight line below 0. */
/* @cheap */
vec3 linear_to_srgb(vec3 color)
{
  vec3 curve = 1.055 * pow(max(color, 0.003), vec3(1.0 / 2.4)) - 0.055;
  return mix(color * 12.92, curve, greaterThan(color, vec3(0.0031308)));
}

/* The upper limit keeps the result within a float's range. */
vec3 srgb_to_linear(vec3 color)
{
  vec3 curve = pow(clamp(color, 0.04, 1e15) * (1.0 / 1.055) + 0.055 / 1.055, vec3(2.4));
  return mix(color * (1.0 / 12.92), curve, greaterThan(color, vec3(0.04045)));
}

/* The one rule between premultiplied and straight color. Nothing else divides a picture by alpha.
 *
 * Fire and glows are light with little or no alpha, so rgb / alpha has no bound. Alpha accounts only
 * for a surface up to some brightness. The light in excess of that fills the whole pixel, so color
 * is divided by
 *
 *   coverage = min(alpha + excess / max(light, FAINT_LIGHT), 1)
 *
 * A surface is then graded as rgb / alpha, fire as it would be on opaque film, and what a grade
 * makes of black fades out with the light. The rule is continuous in both light and alpha. */

#define FAINT_LIGHT 0.02

/* The kind of color that the current call works on: `AlphaRule` in pipeline/graph/nodes.py.
 * `main` sets them. */
bool fx_is_display;
bool fx_is_encoded;
bool fx_defers_alpha;

/* `light` is the brightest channel. A display shows no surface brighter than white. In scene light
 * the limit rises with alpha: from 4 near an alpha of 0, to 68 at 0.5. */
float linear_coverage(float light, float alpha)
{
  float brightest_surface = fx_is_display ? 1.0 : 4.0 + 256.0 * alpha * alpha;
  float excess = max(light - alpha * brightest_surface, 0.0);
  return max(alpha, min(alpha + excess / max(light, FAINT_LIGHT), 1.0));
}

/* An sRGB picture holds srgb(straight) times the linear picture's coverage. That has no closed
 * inverse, so it is found by bisection, in the few pixels that are neither opaque nor a surface. */
float encoded_coverage(float value, float alpha)
{
  if (alpha >= min(value, 1.0)) {
    return alpha;
  }
  float low = alpha, high = 1.0;
  for (int i = 0; i < not_unrolled(22); i++) {
    float middle = 0.5 * (low + high);
    float light = middle * srgb_to_linear(vec3(min(value / middle, 1e6))).x;
    bool is_more = linear_coverage(light, alpha) > middle;
    low = is_more ? middle : low;
    high = is_more ? high : middle;
  }
  return high;
}

float coverage_in(vec4 color, bool is_encoded)
{
  float light = max3(abs(color.rgb)), alpha = max(color.a, 0.0);
  return is_encoded ? encoded_coverage(light, alpha) : linear_coverage(light, alpha);
}

float coverage(vec4 color) { return coverage_in(color, fx_is_encoded); }
vec3 per_coverage(vec4 color, float covered) { return color.rgb / max(covered, 1e-20); }
vec3 straight(vec4 color) { return per_coverage(color, coverage(color)); }

/* Whether color needs no division. A blur leaves an alpha of 1 a little off. */
bool is_opaque(vec4 color) { return abs(color.a - 1.0) < 5e-7; }

/* Straight color, and the coverage that it was divided by. */
vec4 split_coverage(vec4 color)
{
  float covered = coverage(color);
  return vec4(per_coverage(color, covered), covered);
}

/* The inverse of `straight(original)`. */
vec4 with_alpha_of(vec3 color, vec4 original) { return vec4(color * coverage(original), original.a); }

/* Adds light, with the alpha that it needs to show over a transparent background. That alpha is
 * less than the light itself, so a white glow never darkens what it is laid over. */
vec4 add_light(vec4 color, vec3 light)
{
  float strength = fx_defers_alpha ? 0.0 : max(max3(light), 0.0);
  return vec4(color.rgb + light, color.a + max(1.0 - color.a, 0.0) * strength / (1.0 + strength));
}

vec3 in_primaries(vec3 color, mat3 primaries) { return primaries * color; }

/* NaN and infinity are found by their bits, since fast-math compilers take isnan() to be false. */
uvec4 magnitude_bits(vec4 v) { return floatBitsToUint(v) & uvec4(0x7fffffffu); }

vec4 drop_non_finite(vec4 color)
{
  return mix(color, vec4(0.0), greaterThanEqual(magnitude_bits(color), uvec4(0x7f800000u)));
}

/* Fetches a pixel, and repairs it. An infinite channel becomes the largest half float, or its
 * brightest neighbor if that is more. A NaN becomes its neighbors' mean. */
vec4 fetch_finite(sampler2D source, ivec2 at)
{
  const uvec4 infinity = uvec4(0x7f800000u);
  vec4 color = texelFetch(source, at, 0);
  bvec4 is_broken = greaterThanEqual(magnitude_bits(color), infinity);
  if (any(is_broken)) {
    vec4 sum = vec4(0.0), count = vec4(0.0), most = vec4(65504.0);
    ivec2 last = textureSize(source, 0) - 1;
    for (int i = 0; i < not_unrolled(9); i++) {
      vec4 other = texelFetch(source, clamp(at + ivec2(i % 3 - 1, i / 3 - 1), ivec2(0), last), 0);
      count += vec4(lessThan(magnitude_bits(other), infinity));
      sum += drop_non_finite(other) / 9.0;
      most = max(most, drop_non_finite(other));
    }
    vec4 mean = sum * (9.0 / max(count, 1.0));
    color = mix(color, mix(mean, vec4(most.rgb, 1.0), equal(floatBitsToUint(color), infinity)), is_broken);
  }
  return color;
}

vec4 finite_frame(vec2 pixel, sampler2D source) { return fetch_finite(source, ivec2(pixel)); }

vec4 storable(vec4 color, float largest)
{
  bvec4 is_nan = greaterThan(magnitude_bits(color), uvec4(0x7f800000u));
  return mix(clamp(color, -largest, largest), vec4(0.0), is_nan);
}

/* Rounds away a float's last bits. Most GPUs truncate, so each pass of a pyramid would lose light. */
vec4 fx_rounded(vec4 color, uvec4 bits)
{
  uvec4 last = uvec4(1u) << bits;
  return uintBitsToFloat((floatBitsToUint(color) + last / 2u) & ~(last - 1u));
}

vec4 nearest_half(vec4 color) { return fx_rounded(color, uvec4(13u)); }

/* @cheap */
vec4 unchanged(vec4 color) { return color; }

vec4 as_halves(vec4 color) { return storable(color, 65504.0); }

/* @cheap */
vec4 limit_light(vec4 color, float ceiling)
{
  return vec4(clamp(color.rgb, -ceiling, ceiling), clamp(color.a, 0.0, 1.0));
}

/* Exact at both ends, whatever the other side holds. */
/* @cheap blend */
vec4 blend(vec4 before, vec4 after, float amount)
{
  return amount <= 0.0 ? before : (amount >= 1.0 ? after : mix(before, after, amount));
}

vec4 blend_masked(vec4 before, vec4 after, float amount, float mask)
{
  return blend(before, after, amount * mask);
}
