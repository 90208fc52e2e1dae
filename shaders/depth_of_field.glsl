/* Thin-lens depth of field by scatter-as-gather, on a pyramid of depth layers.
 *
 * 1. `dof_collect` finds each pixel's circle of confusion (CoC), and sorts the picture at half size
 *    into two fields. A CoC's radius is signed: positive behind the plane of focus (the far field),
 *    negative in front of it (the near field).
 * 2. `dof_pass_on` downsamples each CoC until it is a few texels wide.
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

#define DOF_SHARP 1.2 /* a pixel with no larger radius stays out of the fields */

/* How much of a pixel leaves the full-size picture for the half-size layer. */
float dof_defocus(float radius) { return smoothstep(DOF_SHARP, 2.8, radius); }

/* How a pixel divides into foreground and background: what `front_part` needs of its `Sides`, and the
 * background's radius. */
struct DofSplit {
  float share;
  ivec2 offset;
  float purity;
  bool is_front;
  float back_radius; /* DOF_SHARP unless there is a background in the far field */
};

/* A pass has at most six targets, which leaves one float for each pixel's split. It holds fields of
 * 3, 3, 5, 7 and 11 bits. Bit 29 keeps it a normal number, which every GPU stores unchanged. */
float dof_pack_split(Sides sides, ivec2 at, vec2 radii)
{
  ivec2 offset = (sides.other_at - at + 3) & 7;
  vec3 parts = vec3(sides.purity, radii.y > radii.x ? DOF_SHARP / max(radii.y, DOF_SHARP) : 1.0, sides.share);
  ivec3 steps = ivec3(clamp(parts, 0.0, 1.0) * vec3(15.0, 127.0, 2047.0) + 0.5);
  int purity = sides.is_front ? 31 : steps.x;
  return intBitsToFloat(offset.x | (offset.y << 3) | (purity << 6) | (steps.y << 11) | (steps.z << 18) | (1 << 29));
}

DofSplit dof_unpack_split(float stored)
{
  int bits = floatBitsToInt(stored), back = (bits >> 11) & 127, share = (bits >> 18) & 2047;
  DofSplit split;
  split.offset = ivec2(bits & 7, (bits >> 3) & 7) - 3;
  split.purity = float((bits >> 6) & 15) / 15.0;
  split.is_front = (bits & (16 << 6)) != 0;
  split.back_radius = back == 127 ? DOF_SHARP : DOF_SHARP * 127.0 / max(float(back), 0.5);
  split.share = share == 2047 ? 1.0 : float(share) / 2047.0;
  return split;
}

/* A pixel's value in an image of half the size, which has a channel for each of 2×2 pixels. */
float dof_of_pixel(sampler2D quads, ivec2 at)
{
  vec4 quad = texelFetch(quads, at >> 1, 0);
  vec2 row = (at.y & 1) == 0 ? quad.xy : quad.zw;
  return (at.x & 1) == 0 ? row.x : row.y;
}

/* The foreground's part of a pixel's color. */
vec4 dof_front(sampler2D source, ivec2 at, vec4 color, DofSplit split)
{
  if (split.share >= 1.0) {
    return color;
  }
  return front_part(color, fetch_clamped(source, at + split.offset), split.share, split.purity, split.is_front);
}

/* A pixel's sides. Outline has dimmed the light above white at the edge of its lines. */
Sides dof_sides(sampler2D source, sampler2D depth, sampler2D marks, sampler2D depth_layers, bool has_layers,
                ivec2 at)
{
  Sides sides = pixel_sides(source, depth, marks, depth_layers, has_layers, at);
  if (sides.share < 1.0 && texelFetch(marks, at, 0).z > 0.0) {
    vec4 back = fetch_clamped(source, sides.other_at);
    float most = 1.0 - (1.0 - sides.share) / max(max3(back.rgb), 1.0);
    sides.share = clamp(least_share(sides.front + sides.back, back), sides.share, max(most, sides.share));
  }
  return sides;
}

/* ---- The first level ---- */

/* A pixel's weight in the backdrop, by its radius in the near field, which is at least 1. */
float dof_backdrop_weight(float blur) { return 1.0 / (blur * blur * blur); }

/* That weight in three parts: for its own color, for the far field's and for the near field's. */
vec3 dof_backdrop_shares(float radius)
{
  float defocus = dof_defocus(abs(radius));
  vec3 shares = vec3(1.0 - defocus, radius > 0.0 ? vec2(defocus, 0.0) : vec2(0.0, defocus));
  return dof_backdrop_weight(max(-radius, 1.0)) * shares;
}

/* What a field gets of a pixel, or the sum of that. `votes` is as for `dof_halved`. */
struct DofPart {
  vec4 color;
  float cover;
  vec2 votes;
};

/* `radii` are those of the front and the back, with the sign that makes this field's positive. */
DofPart dof_add_part(DofPart sum, vec4 front, vec4 back, float share, vec2 radii)
{
  vec2 taken = 0.25 * vec2(dof_defocus(radii.x), dof_defocus(radii.y));
  /* Any error in the split would shed a halo from a sharp object, so behind one it is left out. */
  taken.y *= dof_defocus(abs(radii.x));
  vec2 votes = taken * vec2(dof_prominence(front, share), dof_prominence(back, 1.0 - share));
  sum.color += taken.x * front + taken.y * back;
  sum.cover += dot(taken, vec2(share, 1.0 - share));
  sum.votes += vec2(votes.x + votes.y, dot(votes, 1.0 / max(abs(radii), vec2(1.0))));
  return sum;
}

/* Gives the first level's far field, near field and shapes; and for each of its 2×2 pixels, the
 * foreground's radius and the split. `sharp` is what they add to the backdrop as they are. There
 * every other pixel counts, as on a chessboard. */
/* @taps 1020 */
vec4 dof_collect(vec2 pixel, sampler2D source, sampler2D depth, sampler2D marks, sampler2D depth_layers,
                 const bool has_layers, float focus, float gain, bool is_parallel, float widest, bool use_ranges,
                 vec2 near_range, vec2 far_range, vec2 range_blur, out vec4 near, out vec4 shapes, out vec4 radii,
                 out vec4 splits, out vec4 sharp)
{
  ivec2 first = 2 * ivec2(pixel), last = textureSize(source, 0) - 1;
  vec4 fronts = vec4(0.0), backs = vec4(0.0), codes = vec4(0.0);
  /* Finding sides takes most of the registers, so the sums wait for a loop of their own. */
  for (int i = 0; i < not_unrolled(4); i++) {
    ivec2 at = min(first + ivec2(i & 1, i >> 1), last);
    Sides sides = dof_sides(source, depth, marks, depth_layers, has_layers, at);
    vec2 ratio = max(sides.depths, vec2(1e-6)) / max(focus, 1e-6);
    vec2 own = clamp(gain * (is_parallel ? ratio - 1.0 : 1.0 - 1.0 / ratio), -widest, widest);
    if (use_ranges) {
      own = widest * (range_blur.y * dof_ramp(sides.depths, far_range) -
                      range_blur.x * (1.0 - dof_ramp(sides.depths, near_range)));
    }
    fronts = vec4(fronts.yzw, own.x);
    backs = vec4(backs.yzw, own.y);
    codes = vec4(codes.yzw, dof_pack_split(sides, at, own));
  }
  radii = fronts = nearest_half(fronts); /* as stored, so that `dof_backdrop` finds the same weights */
  splits = codes;

  DofPart far_sum;
  far_sum.color = vec4(0.0);
  far_sum.cover = 0.0;
  far_sum.votes = vec2(0.0);
  DofPart near_sum = far_sum;
  sharp = vec4(0.0);
  for (int i = 0; i < 4; i++) {
    ivec2 at = min(first + ivec2(i & 1, i >> 1), last);
    DofSplit split = dof_unpack_split(codes[i]);
    vec4 color = texelFetch(source, at, 0), front = dof_front(source, at, color, split);
    far_sum = dof_add_part(far_sum, front, color - front, split.share, vec2(fronts[i], backs[i]));
    near_sum = dof_add_part(near_sum, front, color - front, split.share, -vec2(fronts[i], backs[i]));
    sharp += i == 0 || i == 3 ? 0.5 * dof_backdrop_shares(fronts[i]).x * color : vec4(0.0);
  }
  DofTexel behind = dof_halved(far_sum.color, far_sum.cover, far_sum.votes);
  DofTexel ahead = dof_halved(near_sum.color, near_sum.cover, near_sum.votes);
  near = ahead.color;
  shapes = dof_shapes(behind, ahead);
  return behind.color;
}

/* ---- Spreading ---- */

/* The radius of the far field's surface at a texel, and whether there is one. */
vec2 dof_surface(ivec2 at, sampler2D shapes, float reach)
{
  vec2 nearby = vec2(0.0);
  for (int i = 0; i < 9; i++) {
    vec2 shape = dof_stored(shapes, at + ivec2(i % 3 - 1, i / 3 - 1)).xy;
    nearby += (i == 4 ? 64.0 : 1.0) * shape.x * vec2(min(shape.y, reach), 1.0);
  }
  return nearby.y > 0.0 ? vec2(nearby.x / nearby.y, 1.0) : vec2(reach, 0.0);
}

/* Gathers a field's bokeh, and composites it with the coarser levels. In the far field those lie
 * behind it: they show only through this level's own blur, and what nearer things hide counts for
 * neither. In the near field they lie in front, and this level fills what they leave open. */
DofTexel dof_spread_field(vec2 pixel, sampler2D field, sampler2D shapes, sampler2D blocks, sampler2D coarser,
                          sampler2D coarser_covers, sampler2D aperture, DofLens lens, float bound, bool is_last,
                          bool is_green_wider, const bool is_far, const bool is_round, const bool has_character)
{
  float reach = lens.limit;
  vec2 surface = is_far ? dof_surface(ivec2(pixel), shapes, reach) : vec2(reach, 0.0);
  /* The slack keeps bokeh on a slope round. */
  lens.limit = min(1.25 * surface.x, reach);
  vec4 color = vec4(0.0);
  float cover = 0.0, beyond = 0.0;
  if (bound > 0.0) {
    DofSum sum = dof_gather(ivec2(pixel), field, shapes, blocks, aperture, lens, bound, is_far, is_round,
                            has_character);
    color = sum.color;
    cover = min(sum.cover, is_far ? FAR : 1.0);
    beyond = sum.beyond;
    if (has_character) {
      color.rgb = mix(color.rgb, sum.narrow.rgb, is_green_wider ? vec3(1.0, 0.0, 1.0) : vec3(0.0, 1.0, 0.0));
    }
  }
  float open = is_far ? mix(beyond, max(1.0 - cover, 0.0), dof_passed_on(surface.x, reach)) : 1.0;
  if (!is_last && open > 0.0) {
    DofTexel other = dof_upsample_cubic(pixel, coarser, coarser_covers, is_far);
    open *= surface.y > 0.0 ? float(other.cover > 0.0) : other.cover;
    cover = min(cover + open, is_far ? FAR : 1.0);
    color = mix(color, other.color, open / max(cover, 1e-20));
  }
  /* However faint, a color is better than none for the finer level to look through to. The floor
   * keeps its product with the coverage within a half float's precision. */
  cover = is_far && cover > 0.0 ? clamp(cover, 1.0 / 1024.0, 1.0) : cover;
  cover = nearest_half(vec4(cover)).x; /* as stored, so that dividing by it gives the color back */
  return dof_texel(cover * color, vec2(cover, 0.0));
}

/* Blurs a level. Gives the far field and the near field, each times its coverage, and the two coverages. */
/* @taps 8 * reach * reach + 6 * reach * reach * has_character + 40 * reach + 120 */
vec4 dof_spread(vec2 pixel, sampler2D far, sampler2D near, sampler2D shapes, sampler2D far_blocks,
                sampler2D near_blocks, sampler2D tiles, sampler2D coarser_far, sampler2D coarser_near,
                sampler2D coarser_covers, float reach, bool is_last, float scale, sampler2D aperture, float area,
                vec2 extent, const bool is_round, float barrel, float rim, float fringe, const bool has_character,
                out vec4 blurred_near, out vec2 covers)
{
  DofLens lens;
  vec2 place = frame_place(scale * pixel / buffer_size());
  lens.barrel = barrel * (2.0 * place - frame_extent()) / length(frame_extent());
  lens.area = area * (has_character ? dof_cats_eye_area(length(lens.barrel)) : 1.0);
  /* A texel wide on average: on a narrow shape, that is more than one step of the radius. */
  lens.edge = min(sqrt(PI / lens.area), 1.8);
  lens.spill = lens.edge * lens.edge / 12.0;
  lens.limit = reach;
  lens.reach = is_last ? FAR : reach;
  lens.extent = extent;
  lens.rim = rim;
  lens.fringe = 1.0 - abs(fringe);
  vec2 bounds = texelFetch(tiles, ivec2(pixel) / DOF_TILE, 0).xy;
  DofTexel behind = dof_spread_field(pixel, far, shapes, far_blocks, coarser_far, coarser_covers, aperture, lens,
                                     bounds.x, is_last, fringe > 0.0, true, is_round, has_character);
  DofTexel ahead = dof_spread_field(pixel, near, shapes, near_blocks, coarser_near, coarser_covers, aperture, lens,
                                    bounds.y, is_last, fringe <= 0.0, false, is_round, has_character);
  blurred_near = ahead.color;
  covers = vec2(behind.cover, ahead.cover);
  return behind.color;
}

/* ---- What the foreground hides ----
 * A wide blur of the picture, in which a pixel counts for less the nearer it is: levels that are each a
 * quarter as wide as the last. Weights are past a half float's range, so a texel's is stored as the
 * blur radius that stands for it. */

float dof_backdrop_blur(float weight) { return clamp(pow(weight, -1.0 / 3.0), 1.0, 256.0); }

/* The mean of 2×2 texels. */
vec4 dof_backdrop_halve(vec2 pixel, sampler2D finer, vec2 finer_texel)
{
  return tap(finer, 2.0 * pixel * finer_texel);
}

/* The finest level: `sharp`, which is weighted already, and the blurred pixels. */
vec4 dof_backdrop(vec2 pixel, sampler2D sharp, sampler2D radii, sampler2D far, sampler2D near, sampler2D covers,
                  out float blur)
{
  vec4 sum = texelFetch(sharp, ivec2(pixel), 0);
  float total = 1e-20;
  for (int i = 0; i < 4; i++) {
    ivec2 at = dof_mirrored(2 * ivec2(pixel) + ivec2(i & 1, i >> 1), 2 * textureSize(radii, 0));
    vec4 own = texelFetch(radii, at, 0), both = texelFetch(covers, at, 0);
    DofTexel behind = dof_blurred(texelFetch(far, at, 0), both, true);
    DofTexel ahead = dof_blurred(texelFetch(near, at, 0), both, false);
    vec3 weights = (dof_backdrop_shares(own.x) + dof_backdrop_shares(own.w)) / 8.0;
    /* Far bokeh extends behind the foreground, and is better than any guess. */
    weights.y += 0.5 * (dof_defocus(-own.x) + dof_defocus(-own.w)) * behind.cover * behind.cover;
    weights.yz *= sign(both.xy);
    sum += weights.y * behind.color + weights.z * ahead.color;
    total += weights.x + weights.y + weights.z;
  }
  blur = dof_backdrop_blur(total);
  return sum / total;
}

/* A tent, eight texels wide. */
/* @taps 128 */
vec4 dof_backdrop_downsample(vec2 pixel, sampler2D finer, sampler2D finer_blur, out float blur)
{
  vec4 sum = vec4(0.0);
  float total = 0.0;
  for (int y = 0; y < not_unrolled(8); y++) {
    for (int x = 0; x < 8; x++) {
      ivec2 at = 4 * ivec2(pixel) + ivec2(x, y) - 2;
      vec2 tent = (4.0 - abs(vec2(x, y) - 3.5)) / 16.0;
      float weight = tent.x * tent.y * dof_backdrop_weight(dof_stored(finer_blur, at).r);
      sum += weight * dof_stored(finer, at);
      total += weight;
    }
  }
  blur = dof_backdrop_blur(total);
  return sum / total;
}

/* Adds a level to a sum of colors, whose cover is the sum of their weights. It is read with a
 * quadratic B-spline around `position`, in the level's texels. */
DofTexel dof_add_backdrop(DofTexel sum, sampler2D level, sampler2D blur, vec2 position, float share)
{
  for (int y = -1; y < not_unrolled(2); y++) {
    for (int x = -1; x < 2; x++) {
      ivec2 at = ivec2(position) + ivec2(x, y);
      vec2 away = abs(vec2(at) + 0.5 - position);
      vec2 spline = mix(0.75 - away * away, 0.5 * (1.5 - away) * (1.5 - away), step(0.5, away));
      float weight = share * spline.x * spline.y * dof_backdrop_weight(dof_stored(blur, at).r);
      sum.color += weight * dof_stored(level, at);
      sum.cover += weight;
    }
  }
  return sum;
}

/* The sum of all levels, at the size of the finest. */
/* @taps 80 */
vec4 dof_backdrop_sum(vec2 pixel, vec4 fine, float fine_blur, sampler2D middle, sampler2D middle_blur,
                      sampler2D coarse, sampler2D coarse_blur, sampler2D coarsest, sampler2D coarsest_blur,
                      int levels, out float blur)
{
  const float share = 0.04;
  float weight = dof_backdrop_weight(fine_blur);
  DofTexel sum = dof_texel(weight * fine, vec2(weight, 0.0));
  sum = dof_add_backdrop(sum, middle, middle_blur, pixel / 4.0, share);
  if (levels > 2) {
    sum = dof_add_backdrop(sum, coarse, coarse_blur, pixel / 16.0, share * share);
  }
  if (levels > 3) {
    sum = dof_add_backdrop(sum, coarsest, coarsest_blur, pixel / 64.0, share * share * share);
  }
  blur = dof_backdrop_blur(sum.cover);
  return sum.color / sum.cover;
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
vec4 dof_soften_front(ivec2 own, sampler2D source, sampler2D radii, sampler2D splits, vec2 own_radii, vec4 behind)
{
  float outer = min(0.125 * own_radii.x * own_radii.x, 1.0 / 3.0);
  vec4 sum = behind;
  for (int i = 0; i < not_unrolled(9); i++) {
    ivec2 offset = ivec2(i % 3 - 1, i / 3 - 1);
    ivec2 at = clamp(own + offset, ivec2(0), textureSize(source, 0) - 1);
    DofSplit split = dof_unpack_split(dof_of_pixel(splits, at));
    vec2 weights = mix(vec2(1.0 - 2.0 * outer), vec2(outer), vec2(abs(offset)));
    float weight = dof_of_pixel(radii, at) < 0.5 * (own_radii.x + own_radii.y) ? weights.x * weights.y : 0.0;
    sum += weight * (dof_front(source, at, texelFetch(source, at, 0), split) - split.share * behind);
  }
  return sum;
}

vec4 dof_combine(vec2 uv, vec2 pixel, vec2 texel, sampler2D source, sampler2D radii, sampler2D splits,
                 sampler2D far, sampler2D near, sampler2D covers, sampler2D backdrop, sampler2D backdrop_blur)
{
  ivec2 at = ivec2(pixel);
  float radius = dof_of_pixel(radii, at), defocus = dof_defocus(abs(radius)), back_radius = 0.0;
  vec4 color = vec4(0.0);
  if (defocus < 1.0) {
    color = abs(radius) <= 0.05 ? texelFetch(source, at, 0) : dof_soften(uv, texel, source, radius);
    back_radius = dof_unpack_split(dof_of_pixel(splits, at)).back_radius;
  }
  if (dof_defocus(max(radius, back_radius)) > 0.0) {
    DofTexel blurred = dof_upsample(pixel, far, covers, true);
    float is_known = float(blurred.cover > 0.0);
    if (dof_defocus(back_radius) > 0.0) {
      vec4 outline = dof_soften_front(at, source, radii, splits, vec2(radius, back_radius), blurred.color);
      color = mix(color, outline, is_known * dof_defocus(back_radius));
    }
    color = mix(color, blurred.color, is_known * dof_defocus(radius));
  }
  DofTexel front = dof_upsample(pixel, near, covers, false);
  /* Bokeh of mixed sizes sums to a few percent off 1, but a solid foreground must stay solid. */
  float cover = min(front.cover * (1.0 + 0.06 * front.cover * front.cover), 1.0);
  /* Where this pixel has lost more coverage than its neighbors' bokeh returns, the background
   * shows. */
  float gap = dof_defocus(-radius) - cover;
  if (gap > 0.0) {
    DofTexel hidden = dof_add_backdrop(dof_texel(vec4(0.0), vec2(0.0)), backdrop, backdrop_blur, pixel / 4.0, 1.0);
    color = mix(color, hidden.color / hidden.cover, gap / (1.0 - cover));
  }
  return mix(color, front.color, cover);
}

/* The Focus Plane preview: green is sharp, blue is the near field and orange the far field. */
vec4 dof_show_focus(vec4 color, vec2 pixel, sampler2D radii)
{
  float radius = dof_of_pixel(radii, ivec2(pixel));
  float light = max(luma(color.rgb), 0.0);
  float gray = 0.05 + 0.7 * light / (light + 0.3);
  float blur = abs(radius) / frame_scale();
  vec3 side = radius < 0.0 ? vec3(0.15, 0.4, 1.0) : vec3(1.0, 0.4, 0.1);
  vec3 tint = mix(vec3(1.0), side, blur / (blur + 6.0));
  return vec4(gray * mix(vec3(0.1, 1.2, 0.2), tint, smoothstep(0.8, 1.2, blur)), 1.0);
}
