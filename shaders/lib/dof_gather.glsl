/* The scatter-as-gather of depth of field: a texel sums every circle of confusion (CoC) that covers
 * it. One tap reads the mean of a block of 2×2 texels. Only where a CoC's rim cuts a block that has
 * detail are its texels read one by one. */

#include "lib/aperture.glsl"
#include "lib/dof_layers.glsl"

#define DOF_TILE 8
#define DOF_EVEN 0.5    /* texels by which the radii in a block may differ */
#define DOF_SMALL 3.5   /* a CoC of a smaller radius is too small for blocks */
#define DOF_SLOPE 0.56  /* of a round rim over a block; 0.5 would fit, but resampling softens it */
#define DOF_RIM 0.68    /* how near a rim must come to cut a block, in widths of the block */
#define DOF_DETAIL 0.6  /* the contrast within a block, over its mean, that would show on a rim */

/* ---- The aperture ---- */

/* For each offset from the table's middle: its radius, and for a block that starts there its mean
 * and the slope of the ramp that has its variance. */
vec3 dof_aperture(vec2 pixel, float middle, int blades, float rotation, vec2 extent)
{
  vec2 offset = floor(pixel) - middle, sums = vec2(0.0);
  for (int i = 0; i < 4; i++) {
    float away = aperture_radius((offset + vec2(i & 1, i >> 1)) / extent, blades, rotation);
    sums += vec2(away, away * away) / 4.0;
  }
  float slope = inversesqrt(max(12.0 * (sums.y - sums.x * sums.x), 0.0) + 1.0);
  return vec3(aperture_radius(offset / extent, blades, rotation), sums.x, slope);
}

struct DofLens {
  float area;   /* of the bokeh at radius 1 */
  float edge;   /* the width of its edge, in steps of the radius */
  float spill;  /* what that soft edge adds to the radius squared */
  float limit;  /* no CoC counts as wider */
  float reach;  /* a wider CoC goes to the next level */
  vec2 extent;
  vec2 barrel;  /* how far the barrel's two openings lie from the aperture's middle, in radii */
  float rim;
  float fringe; /* the narrower colors' share of the radius */
};

/* The table's entry for a square of texels, `width` wide from `offset` on. The lens turns the
 * aperture's image around between the near side and the far. */
vec3 dof_shaped(sampler2D aperture, ivec2 offset, int width, const bool is_far)
{
  return texelFetch(aperture, textureSize(aperture, 0) / 2 + (is_far ? 1 - width - offset : offset), 0).xyz;
}

/* The radius at which the overlap of two circles, at +-barrel and through the tips of the unit
 * circle, reaches `offset`. */
float dof_cats_eye(DofLens lens, ivec2 offset)
{
  vec2 place = vec2(offset) / lens.extent;
  float along = abs(dot(place, lens.barrel));
  return along + sqrt(along * along + dot(place, place));
}

/* That overlap's share of the unit circle. */
float dof_cats_eye_area(float shift) { return 2.0 / PI * ((1.0 + shift * shift) * safe_atan(1.0, shift) - shift); }

/* The bokeh's light at `away` from its center, with an edge 1 / `sharpness` wide. Each profile has
 * a mean of 1 over the disc. */
float dof_light(DofLens lens, float radius, float away, float sharpness, const bool has_character)
{
  float light = clamp((radius - away) * sharpness + 0.5, 0.0, 1.0);
  if (has_character) {
    float outward = min(away * away / (radius * radius), 1.0);
    float profile = lens.rim > 0.0 ? 0.4 + 2.4 * outward * outward * outward :
                                     3.0 * (1.0 - outward) * (1.0 - outward);
    light *= mix(1.0, profile, abs(lens.rim) * min(0.25 * radius, 1.0));
  }
  return light;
}

/* ---- Blocks and tiles ---- */

/* A block is even if its texels are wholly covered, all opaque or all clear, and of about one radius:
 * then their mean can stand for them. Otherwise its radius is that of its widest CoC in this level.
 * The gather reads little else, so one fetch gives it all: alpha's sign and scale hold the flags. */
struct DofBlock {
  DofTexel mean;
  bool is_even;
  bool has_detail;
};

/* Blocks are mirrored as the texels of their level are, which is `level_size` wide and high. */
DofBlock dof_block(sampler2D blocks, ivec2 level_size, ivec2 at)
{
  vec4 stored = texelFetch(blocks, dof_mirrored(at, level_size), 0);
  float code = abs(stored.a);
  DofBlock block;
  block.is_even = code < 64.0;
  block.has_detail = stored.a < 0.0;
  block.mean.color = vec4(stored.rgb, float(code > 1.0));
  block.mean.cover = float(block.is_even && code > 0.0);
  block.mean.radius = block.is_even ? (code > 1.0 ? code : 64.0 * code) : code / 64.0 - 1.0;
  return block;
}

vec4 dof_block_of(ivec2 at, sampler2D field, sampler2D shapes, float reach, bool is_last, const bool is_far)
{
  vec4 sum = vec4(0.0), least = vec4(FAR), most = vec4(-FAR);
  vec2 votes = vec2(0.0), radii = vec2(FAR, 0.0);
  float cover = 0.0, widest = 0.0;
  for (int i = 0; i < 4; i++) {
    DofTexel one = dof_fetch(field, shapes, 2 * at + ivec2(i & 1, i >> 1), is_far);
    float radius = min(one.radius, reach + 1.0); /* Wider ones are all alike here. */
    sum += one.color;
    least = min(least, one.color);
    most = max(most, one.color);
    cover += one.cover;
    votes += dof_prominence(one.color, 1.0) * vec2(radius, 1.0);
    radii = vec2(min(radii.x, radius), max(radii.y, radius));
    widest = max(widest, one.cover > 0.0 && (is_last || radius < reach) ? radius : 0.0);
  }
  /* In half floats, each level may lose a little of a 1. */
  bool is_even = cover > 3.99 && (least.a > 0.997 || most.a <= 0.0) && radii.x >= DOF_SMALL &&
                 radii.y - radii.x <= DOF_EVEN;
  bool has_detail = max3(most.rgb - least.rgb) > DOF_DETAIL / 4.0 * max3(sum.rgb);
  float code = votes.x / votes.y * (most.a > 0.0 ? 1.0 : 1.0 / 64.0) * (has_detail ? -1.0 : 1.0);
  return cover > 0.0 ? vec4(sum.rgb / 4.0, is_even ? code : -64.0 * (widest + 1.0)) : vec4(0.0);
}

/* The blocks of the last level: those of the far field, and those of the near field. */
vec4 dof_blocks(vec2 pixel, sampler2D far, sampler2D near, sampler2D shapes, float reach, out vec4 near_blocks)
{
  near_blocks = dof_block_of(ivec2(pixel), near, shapes, reach, true, false);
  return dof_block_of(ivec2(pixel), far, shapes, reach, true, true);
}

/* The blocks of any other level, and the next level, which has the CoCs that are too wide for it. */
/* @taps 80 */
vec4 dof_pass_on(vec2 pixel, sampler2D far, sampler2D near, sampler2D shapes, float reach, out vec4 near_blocks,
                 out vec4 next_far, out vec4 next_near, out vec4 next_shapes)
{
  ivec2 at = ivec2(pixel);
  DofTexel behind = dof_downsample(at, far, shapes, reach, true);
  DofTexel front = dof_downsample(at, near, shapes, reach, false);
  next_far = behind.color;
  next_near = front.color;
  next_shapes = dof_shapes(behind, front);
  near_blocks = dof_block_of(at, near, shapes, reach, false, false);
  return dof_block_of(at, far, shapes, reach, false, true);
}

/* How far a block's CoCs reach in this level, or 0 if that is not as far as `gap`. */
float dof_reaching(DofBlock block, vec2 gap, float reach, bool is_last)
{
  bool is_here = block.mean.radius > 0.0 && (is_last || block.mean.radius < reach + DOF_EVEN);
  float radius = min(block.mean.radius, reach) + 0.5;
  return is_here && radius * radius > dot(gap, gap) ? radius : 0.0;
}

/* For each field, the widest CoC of this level that comes near a tile. It bounds its texels' search. */
/* @taps 2 * reach * reach + 24 * reach + 72 */
vec2 dof_tiles(vec2 pixel, sampler2D far_blocks, sampler2D near_blocks, ivec2 level_size, float reach,
               bool is_last)
{
  const int width = DOF_TILE / 2;
  int margin = int(reach) / 2 + 1;
  vec2 widest = vec2(0.0);
  for (int y = -margin; y < width + margin; y++) {
    for (int x = -margin; x < width + margin; x++) {
      ivec2 offset = ivec2(x, y), at = width * ivec2(pixel) + offset;
      /* From the block's nearest texel to the texels around the tile. */
      vec2 gap = max(2.0 * vec2(max(-1 - offset, offset - width)), 0.0);
      widest = max(widest, vec2(dof_reaching(dof_block(far_blocks, level_size, at), gap, reach, is_last),
                                dof_reaching(dof_block(near_blocks, level_size, at), gap, reach, is_last)));
    }
  }
  return widest;
}

/* ---- The gather ---- */

struct DofSum {
  vec4 color;
  float cover;   /* by this level's own bokeh */
  float beyond;  /* by the bokeh that went to the next level */
  float counted; /* the texels in a CoC of this texel's own radius */
  vec4 narrow;   /* the color and coverage of the fringe's narrower bokeh */
};

DofSum dof_add(DofSum sum, DofLens lens, DofTexel one, float own_radius, float away, float sharpness,
               float count, const bool has_character)
{
  float radius = clamp(one.radius, 1.0, lens.limit);
  float light = dof_light(lens, radius, away, sharpness, has_character);
  float weight = count * one.cover * light / (radius * radius + lens.spill);
  float passed = dof_passed_on(one.radius, lens.reach);
  sum.beyond += weight * passed;
  weight -= weight * passed;
  sum.color += weight * one.color;
  sum.cover += weight;
  sum.counted += count * dof_light(lens, own_radius, away, sharpness, has_character);
  if (has_character) {
    radius *= lens.fringe;
    light = dof_light(lens, radius, away, sharpness, true) / (radius * radius + lens.spill);
    sum.narrow += one.cover * (1.0 - passed) * light * vec4(one.color.rgb, 1.0);
  }
  return sum;
}

/* The radius at which the bokeh reaches the texel at `offset`. */
float dof_away(sampler2D aperture, ivec2 offset, const bool is_far, const bool is_round)
{
  return is_round ? length(vec2(offset)) : dof_shaped(aperture, offset, 1, is_far).x;
}

DofSum dof_add_texel(DofSum sum, DofLens lens, sampler2D field, sampler2D shapes, sampler2D aperture, ivec2 at,
                     ivec2 offset, float own_radius, const bool is_far, const bool is_round, const bool has_character)
{
  float away = dof_away(aperture, offset, is_far, is_round);
  away = has_character ? max(away, dof_cats_eye(lens, offset)) : away;
  DofTexel one = dof_fetch(field, shapes, at + offset, is_far);
  return dof_add(sum, lens, one, own_radius, away, 1.0 / lens.edge, 1.0, has_character);
}

/* Adds an even block, which starts at the offset `first`. Where a rim cuts through its detail, its
 * color is that of the texels within the rim. */
DofSum dof_add_block(DofSum sum, DofLens lens, DofBlock block, sampler2D field, sampler2D aperture, ivec2 at,
                     ivec2 first, float own_radius, const bool is_far, const bool is_round)
{
  vec2 middle = vec2(first) + 0.5;
  float away = sqrt(dot(middle, middle) + 0.25), sharpness = DOF_SLOPE;
  if (!is_round) {
    vec3 entry = dof_shaped(aperture, first, 2, is_far);
    away = entry.y;
    sharpness = entry.z;
  }
  float radius = min(block.mean.radius, lens.limit);
  if (block.has_detail && abs(radius - away) * sharpness < DOF_RIM) {
    vec4 within = vec4(0.0);
    for (int i = 0; i < 4; i++) {
      ivec2 offset = first + ivec2(i & 1, i >> 1);
      float light = dof_light(lens, radius, dof_away(aperture, offset, is_far, is_round), 1.0 / lens.edge, false);
      within += light * vec4(dof_stored(field, at + offset).rgb, 1.0);
    }
    block.mean.color.rgb = within.rgb / max(within.a, 1e-20);
    away = radius + (0.5 - 0.25 * within.a) / sharpness; /* where the block's ramp gives that much light */
  }
  return dof_add(sum, lens, block.mean, own_radius, away, sharpness, 4.0, false);
}

/* How far a row of offsets stays within `bound`. */
int dof_half_row(float bound, int y) { return int(ceil(sqrt(max(bound * bound - float(y * y), 0.0)))) - 1; }

/* Sums every CoC that covers `at`; none is wider than `bound`. With Cat's Eye, Rim or Fringes
 * (`has_character`), blocks are not used. */
DofSum dof_gather(ivec2 at, sampler2D field, sampler2D shapes, sampler2D blocks, sampler2D aperture, DofLens lens,
                  float bound, const bool is_far, const bool is_round, const bool has_character)
{
  DofSum sum;
  sum.color = sum.narrow = vec4(0.0);
  sum.cover = sum.beyond = sum.counted = 0.0;
  DofTexel own = dof_fetch(field, shapes, at, is_far);
  float own_radius = min(own.radius, lens.limit);
  bound = max(min(bound, lens.limit + 0.5) + 0.5 * (lens.edge - 1.0), 0.5);
  int rows = dof_half_row(bound, 0);
  if (has_character) {
    for (int y = -rows; y <= rows; y++) {
      int columns = dof_half_row(bound, y);
      for (int x = -columns; x <= columns; x++) {
        sum = dof_add_texel(sum, lens, field, shapes, aperture, at, ivec2(x, y), own_radius, is_far, is_round, true);
      }
    }
  }
  else {
    for (int y = ((at.y - rows) & ~1) - at.y; y <= rows; y += 2) {
      int columns = dof_half_row(bound, max(y, -1 - y));
      for (int x = ((at.x - columns) & ~1) - at.x; x <= columns; x += 2) {
        DofBlock block = dof_block(blocks, textureSize(shapes, 0), (at + ivec2(x, y)) >> 1);
        if (block.is_even) {
          sum = dof_add_block(sum, lens, block, field, aperture, at, ivec2(x, y), own_radius, is_far, is_round);
          continue;
        }
        for (int row = y; row < y + not_unrolled(2); row++) {
          for (int i = 0; i < 2; i++) {
            ivec2 offset = ivec2(x + i, row);
            sum = dof_add_texel(sum, lens, field, shapes, aperture, at, offset, own_radius, is_far, is_round, false);
          }
        }
      }
    }
  }
  sum.color /= max(sum.cover, 1e-20);
  if (has_character) {
    /* Where no narrower bokeh reaches, the wider gives all channels. */
    vec4 narrow = sum.narrow + 1e-3 * sum.cover * vec4(sum.color.rgb, 1.0);
    sum.narrow = narrow / max(narrow.a, 1e-20);
  }
  /* A small or narrow shape has more or fewer texels than its area. A solid surface must not. */
  float counted = sum.counted / (own_radius * own_radius + lens.spill);
  float area = own.radius < lens.reach ? mix(lens.area, counted, min(2.0 * own.cover, 1.0)) : lens.area;
  sum.cover /= area;
  sum.beyond /= area;
  return sum;
}
