/* The scatter-as-gather of depth of field: a texel sums every circle of confusion (CoC) that covers
 * it. One tap reads the mean of a block of 3×3 texels. Only where a CoC's rim cuts a block that has
 * detail are its texels read one by one. */

#include "lib/aperture.glsl"
#include "lib/dof_layers.glsl"

#define DOF_TILE 8
#define DOF_EVEN 0.5    /* texels by which the radii in a block may differ */
#define DOF_SMALL 3.5   /* a CoC of a smaller radius is too small for blocks */
#define DOF_RIM 0.62    /* how near a rim must come to cut a block, in widths of the block */
#define DOF_DETAIL 0.6  /* the contrast within a block, over its mean, that would show on a rim */

/* ---- The aperture ---- */

/* For each offset from the table's middle: its radius, and for a block there its mean and the
 * slope of the ramp that has its variance. */
vec3 dof_aperture(vec2 pixel, float middle, int blades, float rotation, vec2 extent)
{
  vec2 offset = floor(pixel) - middle, sums = vec2(0.0);
  for (int i = 0; i < 9; i++) {
    float away = aperture_radius((offset + vec2(i % 3 - 1, i / 3 - 1)) / extent, blades, rotation);
    sums += vec2(away, away * away) / 9.0;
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
  int turn;     /* the lens turns the aperture's image around between the near side and the far */
  vec2 extent;
  vec2 barrel;  /* how far the barrel's two openings lie from the aperture's middle, in radii */
  float rim;
  float fringe; /* the narrower colors' share of the radius */
};

vec3 dof_shaped(DofLens lens, sampler2D aperture, ivec2 offset)
{
  return texelFetch(aperture, textureSize(aperture, 0) / 2 + lens.turn * offset, 0).xyz;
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

/* The 3×3 texels around one. A block is even if they are wholly covered, all opaque or all clear,
 * and of about one radius: then their mean can stand for them. Otherwise its radius is that of its
 * widest CoC in this level. Alpha packs all but the color into its sign and scale, and fits a half
 * float. */
struct DofBlock {
  DofTexel mean;
  bool is_even;
  bool has_detail;
};

DofBlock dof_block(sampler2D blocks, ivec3 side, ivec2 at)
{
  vec4 stored = dof_stored(blocks, side, at);
  float code = abs(stored.a);
  DofBlock block;
  block.is_even = code < 64.0;
  block.has_detail = stored.a < 0.0;
  block.mean.color = vec4(stored.rgb, float(code > 1.0));
  block.mean.cover = float(block.is_even && code > 0.0);
  block.mean.radius = block.is_even ? (code > 1.0 ? code : 64.0 * code) : code / 64.0 - 1.0;
  return block;
}

vec4 dof_blocks(vec2 pixel, sampler2D level, vec2 level_size, int holds, sampler2D coarser, vec2 coarser_size,
                float reach, bool is_last)
{
  bool is_far = dof_is_far(pixel, level_size, holds);
  ivec3 side = dof_side(level_size, holds, is_far);
  ivec2 at = dof_place(pixel, side);
  vec4 block = DOF_VOID;
  if (is_last || !dof_is_void(dof_stored(coarser, dof_side(coarser_size, 0, is_far), at >> 1))) {
    vec4 sum = vec4(0.0), least = vec4(FAR), most = vec4(-FAR);
    vec2 votes = vec2(0.0), radii = vec2(FAR, 0.0);
    float cover = 0.0, widest = 0.0;
    for (int i = 0; i < 9; i++) {
      DofTexel one = dof_fetch(level, side, at + ivec2(i % 3 - 1, i / 3 - 1));
      float radius = min(one.radius, reach + 1.0); /* Wider ones are all alike here. */
      sum += one.color;
      least = min(least, one.color);
      most = max(most, one.color);
      cover += one.cover;
      votes += dof_prominence(one.color, 1.0) * vec2(radius, 1.0);
      radii = vec2(min(radii.x, radius), max(radii.y, radius));
      widest = max(widest, one.cover > 0.0 && (is_last || radius < reach) ? radius : 0.0);
    }
    bool is_even = cover > 8.99 && (least.a > 0.999 || most.a <= 0.0) && radii.x >= DOF_SMALL &&
                   radii.y - radii.x <= DOF_EVEN;
    bool has_detail = max3(most.rgb - least.rgb) > DOF_DETAIL / 9.0 * max3(sum.rgb);
    float code = votes.x / votes.y * (most.a > 0.0 ? 1.0 : 1.0 / 64.0) * (has_detail ? -1.0 : 1.0);
    block = cover > 0.0 ? vec4(sum.rgb / 9.0, is_even ? code : -64.0 * (widest + 1.0)) : DOF_VOID;
  }
  return block;
}

/* The widest CoC of this level that comes near a tile, which bounds its texels' search. */
float dof_tiles(vec2 pixel, vec2 size, sampler2D blocks, vec2 blocks_size, int holds, float reach, bool is_last)
{
  bool is_far = dof_is_far(pixel, size, holds);
  ivec3 side = dof_side(blocks_size, holds, is_far);
  ivec2 first = DOF_TILE * dof_place(pixel, dof_side(size, holds, is_far));
  int margin = int(reach) + 1;
  float widest = 0.0;
  for (int y = -margin; y <= DOF_TILE + margin; y += 3) {
    for (int x = -margin; x <= DOF_TILE + margin; x += 3) {
      DofTexel block = dof_block(blocks, side, first + ivec2(x, y)).mean;
      bool is_here = block.radius > 0.0 && (is_last || block.radius < reach + DOF_EVEN);
      float radius = min(block.radius + (block.cover > 0.0 ? DOF_EVEN : 0.0), reach) + 0.5;
      /* From the block's nearest texel to the texels around the tile. */
      vec2 gap = max(vec2(max(-ivec2(x, y), ivec2(x, y) - (DOF_TILE - 1))) - 2.0, 0.0);
      widest = max(widest, is_here && radius * radius > dot(gap, gap) ? radius : 0.0);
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

DofSum dof_add_texel(DofSum sum, DofLens lens, vec4 stored, ivec2 offset, sampler2D aperture, float own_radius,
                     const bool is_round, const bool has_character)
{
  float away = is_round ? length(vec2(offset)) : dof_shaped(lens, aperture, offset).x;
  away = has_character ? max(away, dof_cats_eye(lens, offset)) : away;
  return dof_add(sum, lens, dof_unpack(stored), own_radius, away, 1.0 / lens.edge, 1.0, has_character);
}

/* How far a row of offsets stays within `bound`. */
int dof_half_row(float bound, int y) { return int(ceil(sqrt(max(bound * bound - float(y * y), 0.0)))) - 1; }

/* Sums every CoC that covers `at`; none is wider than `bound`. With Cat's Eye, Rim or Fringes
 * (`has_character`), blocks are not used. */
DofSum dof_gather(ivec2 at, sampler2D level, sampler2D blocks, ivec3 side, sampler2D aperture, DofLens lens,
                  float bound, const bool is_round, const bool has_character)
{
  DofSum sum;
  sum.color = sum.narrow = vec4(0.0);
  sum.cover = sum.beyond = sum.counted = 0.0;
  vec4 stored = dof_stored(level, side, at);
  DofTexel own = dof_unpack(stored);
  float own_radius = clamp(own.radius, 1.0, lens.limit);
  bound = max(min(bound, lens.limit + 0.5) + 0.5 * (lens.edge - 1.0), 0.5);
  if (has_character || bound <= DOF_SMALL + 1.5) {
    /* A quadrant, and its three quarter turns. */
    sum = dof_add_texel(sum, lens, stored, ivec2(0), aperture, own_radius, is_round, has_character);
    ivec2 offset = ivec2(1, 0);
    while (dot(vec2(offset), vec2(offset)) < bound * bound) {
      for (int turn = 0; turn < 4; turn++) {
        stored = dof_stored(level, side, at + offset);
        sum = dof_add_texel(sum, lens, stored, offset, aperture, own_radius, is_round, has_character);
        offset = ivec2(-offset.y, offset.x);
      }
      offset.x++;
      offset = dot(vec2(offset), vec2(offset)) < bound * bound ? offset : ivec2(1, offset.y + 1);
    }
  }
  else {
    int rows = (dof_half_row(bound, 0) + 1) / 3 * 3;
    for (int y = -rows; y <= rows; y += 3) {
      int columns = (dof_half_row(bound, max(abs(y) - 1, 0)) + 1) / 3 * 3;
      for (int x = -columns; x <= columns; x += 3) {
        DofBlock block = dof_block(blocks, side, at + ivec2(x, y));
        vec2 away = is_round ? vec2(sqrt(float(x * x + y * y) + 2.0 / 3.0), 1.0 / 3.0) :
                               dof_shaped(lens, aperture, ivec2(x, y)).yz;
        bool is_on_rim = abs(min(block.mean.radius, lens.limit) - away.x) * away.y < DOF_RIM;
        bool is_cut = !block.is_even || (block.has_detail && is_on_rim);
        sum = dof_add(sum, lens, block.mean, own_radius, away.x, away.y, is_cut ? 0.0 : 9.0, false);
        if (is_cut) {
          for (int i = 0; i < 9; i++) {
            ivec2 offset = ivec2(x + i % 3 - 1, y + i / 3 - 1);
            stored = dof_stored(level, side, at + offset);
            sum = dof_add_texel(sum, lens, stored, offset, aperture, own_radius, is_round, false);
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
