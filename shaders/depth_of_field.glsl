/* Thin-lens depth of field by scatter-as-gather, on a pyramid of depth layers.
 *
 * 1. `dof_coc` finds each pixel's circle of confusion (CoC). Its radius is signed: positive behind
 *    the plane of focus (the far field), negative in front of it (the near field).
 * 2. `dof_collect` and `dof_pass_on` downsample each CoC until it is a few texels wide.
 * 3. `dof_spread` gathers the bokeh of each level, from the coarsest to the finest.
 * 4. `dof_backdrop` estimates what the near field hides.
 * 5. `dof_combine` lays both fields over the sharp image. */

#include "lib/dof_gather.glsl"
#include "lib/sides.glsl"

/* ---- Circle of confusion ---- */

vec2 dof_ramp(vec2 depths, vec2 range)
{
  return smoothstep(0.0, max(range.y - range.x, 1e-6), depths - range.x);
}

/* Returns the CoC radii of the pixel's foreground and background, which differ on a silhouette; the
 * foreground's coverage; and the rest of what `dof_front` needs, packed into a small integer. */
vec4 dof_coc(vec2 pixel, sampler2D source, sampler2D depth, sampler2D marks,
                sampler2D depth_layers, const bool has_layers, float focus, float gain,
                bool is_parallel, float widest, bool use_ranges, vec2 near_range, vec2 far_range, vec2 range_blur)
{
  Sides sides = pixel_sides(source, depth, marks, depth_layers, has_layers, ivec2(pixel));
  vec2 ratio = max(sides.depths, vec2(1e-6)) / max(focus, 1e-6);
  vec2 radii = clamp(gain * (is_parallel ? ratio - 1.0 : 1.0 - 1.0 / ratio), -widest, widest);
  if (use_ranges) {
    radii = widest * (range_blur.y * dof_ramp(sides.depths, far_range) -
                      range_blur.x * (1.0 - dof_ramp(sides.depths, near_range)));
  }
  /* Outline has dimmed the light above white at the edge of its lines. */
  if (sides.share < 1.0 && texelFetch(marks, ivec2(pixel), 0).z > 0.0) {
    vec4 back = fetch_clamped(source, sides.other_at);
    float most = 1.0 - (1.0 - sides.share) / max(max3(back.rgb), 1.0);
    sides.share = clamp(least_share(sides.front + sides.back, back), sides.share, max(most, sides.share));
  }
  ivec2 offset = sides.other_at - ivec2(pixel) + 3;
  int purity = sides.is_front ? 16 : int(15.0 * sides.purity + 0.5);
  return vec4(radii, sides.share, float(offset.x + 8 * offset.y + 64 * purity));
}

vec4 dof_front(sampler2D source, ivec2 at, vec4 color, vec4 radii)
{
  if (radii.z >= 1.0) {
    return color;
  }
  int code = int(radii.w + 0.5);
  vec4 other = fetch_clamped(source, at + ivec2(code & 7, (code >> 3) & 7) - 3);
  return front_part(color, other, radii.z, min(float(code >> 6) / 15.0, 1.0), code >= 1024);
}

/* How much of a pixel leaves the full-size picture for the half-size layer. */
float dof_defocus(float radius) { return smoothstep(1.2, 2.8, radius); }

/* ---- Layers ---- */

/* Downsampling and upsampling blur too, so `softening` is subtracted from the squared radius. */
vec4 dof_pack_halved(vec4 color, float cover, vec2 radius_sum, float softening)
{
  float radius = 0.5 * radius_sum.x / max(radius_sum.y, 1e-20);
  return dof_pack(color / max(cover, 1e-20), cover, sqrt(max(radius * radius - softening, 1.0)));
}

vec4 dof_collect(vec2 pixel, sampler2D source, vec2 source_size, sampler2D radii, float side)
{
  vec4 color = vec4(0.0);
  float cover = 0.0;
  vec2 radius = vec2(0.0);
  for (int i = 0; i < 4; i++) {
    ivec2 at = min(2 * ivec2(pixel) + ivec2(i & 1, i >> 1), ivec2(source_size) - 1);
    vec4 its = texelFetch(radii, at, 0);
    vec2 taken = 0.25 * vec2(dof_defocus(side * its.x), dof_defocus(side * its.y));
    /* Any error in the split would shed a halo from a sharp object, so behind one it is left out. */
    taken.y *= dof_defocus(abs(its.x));
    if (taken.x + taken.y <= 0.0) {
      continue;
    }
    vec4 one = texelFetch(source, at, 0);
    vec4 front = dof_front(source, at, one, its);
    vec2 shares = vec2(its.z, 1.0 - its.z);
    color += taken.x * front + taken.y * (one - front);
    cover += dot(taken, shares);
    vec2 votes = taken * vec2(dof_prominence(front, shares.x), dof_prominence(one - front, shares.y));
    radius += vec2(votes.x + votes.y, dot(votes, 1.0 / max(abs(its.xy), vec2(1.0))));
  }
  return dof_pack_halved(color, cover, radius, 0.5);
}

float dof_tent(int i) { return i == 0 || i == 3 ? 0.125 : 0.375; }

/* Downsamples with [1, 3, 3, 1] / 8, so that a moving highlight's bokeh moves smoothly. */
vec4 dof_downsample(ivec2 at, sampler2D finer, ivec3 side, float reach)
{
  vec4 color = vec4(0.0);
  float cover = 0.0, any_cover = 0.0;
  vec2 radius = vec2(0.0);
  for (int i = 0; i < 16; i++) {
    DofTexel one = dof_fetch(finer, side, 2 * at + ivec2(i & 3, i >> 2) - 1);
    float weight = dof_tent(i & 3) * dof_tent(i >> 2) * one.cover * dof_passed_on(one.radius, reach);
    color += weight * one.color;
    cover += weight;
    any_cover += one.cover;
    radius += weight * dof_prominence(one.color, 1.0) * vec2(1.0, 1.0 / max(one.radius, 1.0));
  }
  return any_cover > 0.0 ? dof_pack_halved(color, cover, radius, 0.5) : DOF_VOID;
}

vec4 dof_pass_on(vec2 pixel, vec2 size, sampler2D far, sampler2D near, vec2 far_size, int holds, float reach)
{
  bool is_far = dof_is_far(pixel, size, 0);
  ivec2 at = dof_place(pixel, dof_side(size, 0, is_far));
  if (is_far) {
    return dof_downsample(at, far, dof_side(far_size, holds, true), reach);
  }
  return dof_downsample(at, near, dof_side(far_size, holds, false), reach);
}

/* ---- Spreading ---- */

/* The radius of the surface at a texel, and whether there is one. */
vec2 dof_surface(ivec2 at, sampler2D level, sampler2D blocks, ivec3 side, float reach)
{
  DofBlock block = dof_block(blocks, side, at);
  vec2 nearby = block.mean.cover * vec2(min(block.mean.radius, reach), 1.0);
  if (!block.is_even) {
    for (int i = 0; i < 9; i++) {
      DofTexel one = dof_fetch(level, side, at + ivec2(i % 3 - 1, i / 3 - 1));
      nearby += (i == 4 ? 64.0 : 1.0) * one.cover * vec2(min(one.radius, reach), 1.0);
    }
  }
  return nearby.y > 0.0 ? vec2(nearby.x / nearby.y, 1.0) : vec2(reach, 0.0);
}

/* Gathers a level's bokeh, and composites it with the coarser levels. In the far field those lie
 * behind it: they show only through this level's own blur, and what nearer things hide counts for
 * neither. In the near field they lie in front, and this level fills what they leave open. */
/* @taps 4 * reach * reach + 3 * reach * reach * has_character + 12 * reach + 40 */
vec4 dof_spread(vec2 pixel, sampler2D level, vec2 level_size, sampler2D blocks, sampler2D tiles, vec2 tiles_size,
                sampler2D coarser, vec2 coarser_size, float reach, bool is_last, int holds, float scale,
                sampler2D aperture, float area, vec2 extent, const bool is_round, float barrel, float rim,
                float fringe, const bool has_character)
{
  bool is_far = dof_is_far(pixel, level_size, holds);
  ivec3 side = dof_side(level_size, holds, is_far), coarser_side = dof_side(coarser_size, 0, is_far);
  ivec2 at = dof_place(pixel, side);
  float bound = dof_stored(tiles, dof_side(tiles_size, holds, is_far), at / DOF_TILE).r;
  bool has_coarser = !is_last && !dof_is_void(dof_stored(coarser, coarser_side, at >> 1));
  vec4 result = DOF_VOID;
  if (bound > 0.0 || has_coarser) {
    vec2 surface = dof_surface(at, level, blocks, side, reach);
    DofLens lens;
    vec2 place = frame_place(scale * (vec2(at) + 0.5) / buffer_size());
    lens.barrel = barrel * (2.0 * place - frame_extent()) / length(frame_extent());
    lens.area = area * (has_character ? dof_cats_eye_area(length(lens.barrel)) : 1.0);
    /* A texel wide on average: on a narrow shape, that is more than one step of the radius. */
    lens.edge = min(sqrt(PI / lens.area), 1.8);
    lens.spill = lens.edge * lens.edge / 12.0;
    /* The slack keeps bokeh on a slope round. */
    lens.limit = is_far ? min(1.25 * surface.x, reach) : reach;
    lens.reach = is_last ? FAR : reach;
    lens.turn = is_far ? -1 : 1;
    lens.extent = extent;
    lens.rim = rim;
    lens.fringe = 1.0 - abs(fringe);
    DofSum sum = dof_gather(at, level, blocks, side, aperture, lens, bound, is_round, has_character);
    if (has_character) {
      bool is_green_wider = (fringe > 0.0) == is_far;
      sum.color.rgb = mix(sum.color.rgb, sum.narrow.rgb, is_green_wider ? vec3(1.0, 0.0, 1.0) : vec3(0.0, 1.0, 0.0));
    }

    float open = is_far ? mix(sum.beyond, max(1.0 - sum.cover, 0.0), dof_passed_on(surface.x, reach)) : 1.0;
    float cover = is_far ? sum.cover : min(sum.cover, 1.0);
    if (has_coarser && open > 0.0) {
      DofTexel other = dof_upsample_cubic(at, coarser, coarser_side);
      open *= is_far && surface.y > 0.0 ? float(other.cover > 0.0) : other.cover;
      cover = is_far ? cover + open : min(cover + open, 1.0);
      sum.color = mix(sum.color, other.color, open / max(cover, 1e-20));
    }
    /* However faint, a color is better than none for the finer level to look through to. */
    result = dof_pack(sum.color, is_far && cover > 0.0 ? max(cover, 1e-4) : cover, 0.0);
  }
  return result;
}

/* ---- What the foreground hides ----
 * A wide blur of the picture, in which a pixel counts for less the nearer it is: levels that are each a
 * quarter as wide as the last. A texel's weight is stored as the near blur radius that stands for it. */

float dof_backdrop_weight(float radius)
{
  float size = 1.0 + radius;
  return 1.0 / (size * size * size);
}

vec4 dof_backdrop_pack(vec4 sum, float weight)
{
  return dof_pack(sum / weight, 1.0, pow(weight, -1.0 / 3.0) - 1.0);
}

vec4 dof_backdrop(vec2 pixel, sampler2D source, vec2 source_size, sampler2D radii, sampler2D far,
                  sampler2D near)
{
  vec4 sum = vec4(0.0);
  float total = 0.0;
  for (int quarter = 0; quarter < 4; quarter++) {
    ivec2 texel_at = 2 * ivec2(pixel) + ivec2(quarter & 1, quarter >> 1);
    DofTexel behind = dof_fetch(far, dof_whole(far), texel_at);
    vec4 front = dof_fetch(near, dof_whole(near), texel_at).color;
    /* Every other pixel, as on a chessboard. */
    for (int i = 0; i < 2; i++) {
      ivec2 at = min(2 * texel_at + i, ivec2(source_size) - 1);
      float radius = texelFetch(radii, at, 0).r;
      float weight = dof_backdrop_weight(max(-radius - 1.0, 0.0)) / 8.0;
      sum += weight * mix(texelFetch(source, at, 0), radius > 0.0 ? behind.color : front, dof_defocus(abs(radius)));
      /* Far bokeh extends behind the foreground, and is better than any guess. */
      float known = 0.5 * dof_defocus(-radius) * behind.cover * behind.cover;
      sum += known * behind.color;
      total += weight + known;
    }
  }
  return dof_backdrop_pack(sum, total);
}

/* A tent, eight texels wide. */
vec4 dof_backdrop_downsample(vec2 pixel, sampler2D finer)
{
  vec4 sum = vec4(0.0);
  float total = 0.0;
  for (int i = 0; i < 64; i++) {
    ivec2 offset = ivec2(i & 7, i >> 3);
    DofTexel one = dof_fetch(finer, dof_whole(finer), 4 * ivec2(pixel) + offset - 2);
    vec2 tent = (4.0 - abs(vec2(offset) - 3.5)) / 16.0;
    float weight = tent.x * tent.y * dof_backdrop_weight(one.radius);
    sum += weight * one.color;
    total += weight;
  }
  return dof_backdrop_pack(sum, total);
}

/* A quadratic B-spline around `position`, in the level's texels: a color, and its weight as the cover. */
DofTexel dof_backdrop_at(sampler2D level, vec2 position)
{
  DofTexel sum = dof_unpack(DOF_VOID);
  for (int i = 0; i < 9; i++) {
    ivec2 at = ivec2(position) + ivec2(i % 3 - 1, i / 3 - 1);
    vec2 away = abs(vec2(at) + 0.5 - position);
    vec2 spline = mix(0.75 - away * away, 0.5 * (1.5 - away) * (1.5 - away), step(0.5, away));
    DofTexel one = dof_fetch(level, dof_whole(level), at);
    float weight = spline.x * spline.y * dof_backdrop_weight(one.radius);
    sum.color += weight * one.color;
    sum.cover += weight;
  }
  return sum;
}

/* The levels are added up where they are seen, on the foreground's rim, and so need no buffer. */
vec4 dof_hidden(vec2 pixel, sampler2D fine, sampler2D middle, sampler2D coarse, sampler2D coarsest,
                const int levels)
{
  const float share = 0.04;
  DofTexel a = dof_backdrop_at(fine, pixel / 4.0), b = dof_backdrop_at(middle, pixel / 16.0);
  DofTexel c = dof_unpack(DOF_VOID), d = c;
  if (levels > 2) {
    c = dof_backdrop_at(coarse, pixel / 64.0);
  }
  if (levels > 3) {
    d = dof_backdrop_at(coarsest, pixel / 256.0);
  }
  return (a.color + share * (b.color + share * (c.color + share * d.color))) /
         (a.cover + share * (b.cover + share * (c.cover + share * d.cover)));
}

/* ---- Full size ---- */

/* Blurs by a CoC that is too small for the layers, with the 3×3 kernel of equal variance, r² / 4. */
vec4 dof_soften(vec2 uv, vec2 texel, sampler2D source, float radius)
{
  vec2 offset = min(0.25 * radius * radius, 2.0 / 3.0) * texel;
  vec2 shape = min(vec2(1.0 / pixel_aspect(), pixel_aspect()), 1.0);
  offset *= shape * shape;
  vec2 across = vec2(offset.x, -offset.y);
  return 0.25 * (tap(source, uv + offset) + tap(source, uv - offset) + tap(source, uv + across) +
                 tap(source, uv - across));
}

/* The same kernel on a silhouette, for the foreground alone: `behind` replaces the rest. */
vec4 dof_soften_front(ivec2 own, sampler2D source, vec2 size, sampler2D radii, vec2 own_radii, vec4 behind)
{
  float outer = min(0.125 * own_radii.x * own_radii.x, 1.0 / 3.0);
  vec4 sum = behind;
  for (int i = 0; i < 9; i++) {
    ivec2 offset = ivec2(i % 3 - 1, i / 3 - 1);
    ivec2 at = clamp(own + offset, ivec2(0), ivec2(size) - 1);
    vec4 its = texelFetch(radii, at, 0);
    vec2 weights = mix(vec2(1.0 - 2.0 * outer), vec2(outer), vec2(abs(offset)));
    float weight = its.x < 0.5 * (own_radii.x + own_radii.y) ? weights.x * weights.y : 0.0;
    sum += weight * (dof_front(source, at, texelFetch(source, at, 0), its) - its.z * behind);
  }
  return sum;
}

vec4 dof_combine(vec2 uv, vec2 pixel, vec2 texel, sampler2D source, vec2 source_size, sampler2D radii,
                 sampler2D far, sampler2D near, sampler2D fine, sampler2D middle, sampler2D coarse,
                 sampler2D coarsest, const int levels)
{
  ivec2 at = ivec2(pixel);
  vec2 radius = texelFetch(radii, at, 0).xy;
  float defocus = dof_defocus(abs(radius.x));
  vec4 color = vec4(0.0);
  if (abs(radius.x) <= 0.05) {
    color = texelFetch(source, at, 0);
  }
  else if (defocus < 1.0) {
    color = dof_soften(uv, texel, source, radius.x);
  }
  if (dof_defocus(radius.y) > 0.0) {
    DofTexel blurred = dof_upsample(at, far, dof_whole(far));
    float is_known = float(blurred.cover > 0.0);
    if (defocus < 1.0 && radius.y > radius.x) {
      vec4 outline = dof_soften_front(at, source, source_size, radii, radius, blurred.color);
      color = mix(color, outline, is_known * dof_defocus(radius.y));
    }
    color = mix(color, blurred.color, is_known * dof_defocus(radius.x));
  }
  DofTexel front = dof_upsample(at, near, dof_whole(near));
  /* Bokeh of mixed sizes sums to a few percent off 1, but a solid foreground must stay solid. */
  float cover = min(front.cover * (1.0 + 0.06 * front.cover * front.cover), 1.0);
  /* Where this pixel has lost more coverage than its neighbors' bokeh returns, the background
   * shows. */
  float gap = dof_defocus(-radius.x) - cover;
  if (gap > 0.0) {
    color = mix(color, dof_hidden(pixel, fine, middle, coarse, coarsest, levels), gap / (1.0 - cover));
  }
  return mix(color, front.color, cover);
}

/* The Focus Plane preview: green is sharp, blue is the near field and orange the far field. */
vec4 dof_show_focus(vec4 color, float radius)
{
  float light = max(luma(color.rgb), 0.0);
  float gray = 0.05 + 0.7 * light / (light + 0.3);
  float blur = abs(radius) / frame_scale();
  vec3 side = radius < 0.0 ? vec3(0.15, 0.4, 1.0) : vec3(1.0, 0.4, 0.1);
  vec3 tint = mix(vec3(1.0), side, blur / (blur + 6.0));
  return vec4(gray * mix(vec3(0.1, 1.2, 0.2), tint, smoothstep(0.8, 1.2, blur)), 1.0);
}
