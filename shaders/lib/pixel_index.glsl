/* An index of the few pixels of an image that matter, for loops over a wide window that skip the rest.
 *
 * A texel stands for 8 pixels of a row, and holds a bit for each of them and of the 8 on either side.
 * Those 24 bits are a whole number, which a 32-bit float holds exactly. */

#define INDEX_REACH 8

/* The index of the pixels whose R or G is not `empty`. Both are bytes. */
/* @taps 24 */
float pixel_index(vec2 pixel, sampler2D source, float empty)
{
  float bits = 0.0;
  for (int i = 0; i < 3 * INDEX_REACH; i++) {
    int x = INDEX_REACH * (int(pixel.x) - 1) + i, inside = clamp(x, 0, textureSize(source, 0).x - 1);
    vec2 off = abs(texelFetch(source, ivec2(inside, int(pixel.y)), 0).xy - empty);
    bits += x == inside && max(off.x, off.y) > 0.5 / 255.0 ? float(1 << i) : 0.0;
  }
  return bits;
}

/* A walk over the indexed pixels within `reach` of `center`, row by row:
 *
 *   for (Walk walk = first_indexed(index, at, reach); walk.bits != 0; walk = next_indexed(index, walk))
 *
 * It is one loop, so that pixels which run in step wait only for the one with the most to visit. */
struct Walk {
  ivec2 center;
  int reach; /* at most INDEX_REACH */
  int row;   /* as an offset */
  int bits;  /* those of the row that are left */
};

Walk next_indexed(sampler2D index, Walk walk)
{
  int last_row = min(walk.reach, textureSize(index, 0).y - 1 - walk.center.y);
  int shift = (walk.center.x & (INDEX_REACH - 1)) + INDEX_REACH - walk.reach, window = (2 << (2 * walk.reach)) - 1;
  walk.bits &= walk.bits - 1;
  while (walk.bits == 0 && walk.row < last_row) {
    walk.row++;
    ivec2 at = ivec2(walk.center.x / INDEX_REACH, walk.center.y + walk.row);
    walk.bits = (int(texelFetch(index, at, 0).r) >> shift) & window;
  }
  return walk;
}

Walk first_indexed(sampler2D index, ivec2 center, int reach)
{
  Walk walk;
  walk.center = center;
  walk.reach = reach;
  walk.row = max(-reach, -center.y) - 1;
  walk.bits = 0;
  return next_indexed(index, walk);
}

ivec2 walk_offset(Walk walk) { return ivec2(findLSB(uint(walk.bits)) - walk.reach, walk.row); }
