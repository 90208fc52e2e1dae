/* The storage of depth of field's pyramid: packed texels, and upsampling from level to level.
 *
 * A coarse level holds the far field in its left half and the near field in its right half, so one
 * pass serves both. The first and largest holds one field at a time, so that the two can share
 * render targets. `holds` is the sign of that field's radii, or 0 for both. */

/* A texel of a layer: the mean color of the pixels that belong to it, their coverage of the texel,
 * and the radius of their circle of confusion (CoC) in texels. */
struct DofTexel {
  vec4 color;
  float cover;
  float radius;
};

/* One fetch gives a whole texel: alpha, cover and radius share the fourth float, as square roots in
 * 10, 9 and 10 bits. Bit 29 keeps that float a normal number, which every GPU stores unchanged. */
#define DOF_STEPS vec3(1023.0, 511.0, 64.0)

vec4 dof_pack(vec4 color, float cover, float radius)
{
  vec3 parts = clamp(vec3(color.a, cover, radius), vec3(0.0), vec3(1.0, 1.0, 255.0));
  ivec3 bits = ivec3(sqrt(parts) * DOF_STEPS + 0.5);
  return vec4(color.rgb, intBitsToFloat(bits.x | (bits.y << 10) | (bits.z << 19) | (1 << 29)));
}

DofTexel dof_unpack(vec4 stored)
{
  int bits = floatBitsToInt(stored.a);
  vec3 roots = vec3(bits & 1023, (bits >> 10) & 511, (bits >> 19) & 1023) * (1.0 / DOF_STEPS);
  DofTexel found;
  found.color = vec4(stored.rgb, roots.x * roots.x);
  found.cover = roots.y * roots.y;
  found.radius = roots.z * roots.z;
  return found;
}

/* Where a side lies in a level: its width, its height and its first column. */
ivec3 dof_side(vec2 size, int holds, bool is_far)
{
  int width = holds == 0 ? int(size.x) / 2 : int(size.x);
  return ivec3(width, int(size.y), is_far || holds != 0 ? 0 : width);
}

ivec3 dof_whole(sampler2D level) { return ivec3(textureSize(level, 0), 0); }
bool dof_is_far(vec2 pixel, vec2 size, int holds) { return holds == 0 ? pixel.x < 0.5 * size.x : holds > 0; }
ivec2 dof_place(vec2 pixel, ivec3 side) { return ivec2(pixel) - ivec2(side.z, 0); }

/* Mirrored, since clamping would repeat a highlight on the border many times over. */
vec4 dof_stored(sampler2D level, ivec3 side, ivec2 at)
{
  at = max(at, -1 - at);
  return texelFetch(level, max(min(at, 2 * side.xy - 1 - at), ivec2(0)) + ivec2(side.z, 0), 0);
}

DofTexel dof_fetch(sampler2D level, ivec3 side, ivec2 at) { return dof_unpack(dof_stored(level, side, at)); }

/* No packed texel is zero. A pass stores that where there is nothing in a texel nor around it, so
 * that one fetch tells the next pass to skip its work. */
#define DOF_VOID vec4(0.0)

bool dof_is_void(vec4 stored) { return stored.a == 0.0; }

/* How much of a texel is too wide for its level, and belongs to the next. */
float dof_passed_on(float radius, float reach) { return clamp(radius * (6.0 / reach) - 5.0, 0.0, 1.0); }

/* A texel's weight in the mean CoC. Where depths mix, a highlight decides, since its bokeh is what
 * shows. The mean is harmonic, which keeps the silhouette of the sharper object. */
float dof_prominence(vec4 color, float share) { return max(max3(color.rgb), 0.0) + 0.2 * share; }

/* Upsamples bilinearly from the next coarser level. */
DofTexel dof_upsample(ivec2 at, sampler2D coarser, ivec3 side)
{
  vec4 nearest = dof_stored(coarser, side, at >> 1);
  DofTexel sum = dof_unpack(nearest);
  if (!dof_is_void(nearest)) {
    ivec2 outward = (at & 1) * 2 - 1;
    sum.cover *= 0.5625;
    sum.color *= sum.cover;
    for (int corner = 1; corner < 4; corner++) {
      DofTexel one = dof_fetch(coarser, side, (at >> 1) + outward * ivec2(corner & 1, corner >> 1));
      float weight = (corner == 3 ? 0.0625 : 0.1875) * one.cover;
      sum.color += weight * one.color;
      sum.cover += weight;
    }
    sum.color *= 1.0 / max(sum.cover, 1e-20);
  }
  return sum;
}

/* Keys' cubic with a = -1, a quarter of a texel past the second of four. */
#define DOF_CUBIC (vec4(-9.0, 57.0, 19.0, -3.0) / 64.0)

/* Upsamples with a cubic, which undoes some of the blur that downsampling gave the bokeh's rim. It
 * stays within the four nearest texels' range, so that a highlight gets no dark ring. */
DofTexel dof_upsample_cubic(ivec2 at, sampler2D coarser, ivec3 side)
{
  DofTexel soft = dof_upsample(at, coarser, side);
  if (soft.cover > 0.0) {
    ivec2 outward = (at & 1) * 2 - 1;
    vec4 change = vec4(0.0), least = vec4(0.0), most = vec4(0.0);
    float cover = 0.0;
    vec2 cover_range = vec2(soft.cover);
    for (int i = 0; i < 16; i++) {
      ivec2 offset = ivec2(i & 3, i >> 2) - 1;
      DofTexel one = dof_fetch(coarser, side, (at >> 1) + outward * offset);
      float weight = DOF_CUBIC[i & 3] * DOF_CUBIC[i >> 2];
      vec4 apart = min(one.cover / soft.cover, 1.0) * (one.color - soft.color);
      change += weight * apart;
      cover += weight * one.cover;
      if (i == 5 || i == 6 || i == 9 || i == 10) {
        least = min(least, apart);
        most = max(most, apart);
        cover_range = vec2(min(cover_range.x, one.cover), max(cover_range.y, one.cover));
      }
    }
    soft.color += clamp(change, least, most);
    soft.cover = clamp(cover, max(cover_range.x, 0.01 * soft.cover), cover_range.y);
  }
  return soft;
}
