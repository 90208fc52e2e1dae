/* The storage of depth of field's pyramid, and resampling from level to level.
 *
 * A level is three images: the straight colors of its `far` field and its `near`
 * field, and their `shapes`: each field's coverage and radius. Once it is blurred, the colors are
 * multiplied by their `covers`, so that one bilinear tap upsamples them. */

/* A texel of a field: the mean color of the pixels that belong to it, their coverage of the texel,
 * and the radius of their circle of confusion (CoC) in texels. */
struct DofTexel {
  vec4 color;
  float cover;
  float radius;
};

/* Mirrors at 0 and at half of `period`. Clamping would repeat a highlight on the border many times. */
ivec2 dof_mirrored(ivec2 at, ivec2 period)
{
  at = max(at, -1 - at);
  return max(min(at, period - 1 - at), ivec2(0));
}

vec4 dof_stored(sampler2D image, ivec2 at)
{
  return texelFetch(image, dof_mirrored(at, 2 * textureSize(image, 0)), 0);
}

DofTexel dof_texel(vec4 color, vec2 shape)
{
  DofTexel texel;
  texel.color = color;
  texel.cover = shape.x;
  texel.radius = shape.y;
  return texel;
}

DofTexel dof_fetch(sampler2D field, sampler2D shapes, ivec2 at, const bool is_far)
{
  at = dof_mirrored(at, 2 * textureSize(shapes, 0));
  vec4 both = texelFetch(shapes, at, 0);
  return dof_texel(texelFetch(field, at, 0), is_far ? both.xy : both.zw);
}

/* ---- Downsampling ---- */

/* How much of a texel is too wide for its level, and belongs to the next. */
float dof_passed_on(float radius, float reach) { return clamp(radius * (6.0 / reach) - 5.0, 0.0, 1.0); }

/* A texel's weight in the mean CoC. Where depths mix, a highlight decides, since its bokeh is what
 * shows. The mean is harmonic, which keeps the silhouette of the sharper object. */
float dof_prominence(vec4 color, float share) { return max(max3(color.rgb), 0.0) + 0.2 * share; }

/* A texel from sums over finer ones. `votes` has the sums of prominence, and of prominence over
 * radius. Downsampling and upsampling blur too, so their share is taken off the squared radius. */
DofTexel dof_halved(vec4 color, float cover, vec2 votes)
{
  float radius = 0.5 * votes.x / max(votes.y, 1e-20);
  return dof_texel(color / max(cover, 1e-20), vec2(cover, sqrt(max(radius * radius - 0.5, 1.0))));
}

vec4 dof_shapes(DofTexel far, DofTexel near) { return vec4(far.cover, far.radius, near.cover, near.radius); }

float dof_tent(int i) { return i == 0 || i == 3 ? 0.125 : 0.375; }

/* Downsamples with [1, 3, 3, 1] / 8, so that a moving highlight's bokeh moves smoothly. */
DofTexel dof_downsample(ivec2 at, sampler2D field, sampler2D shapes, float reach, const bool is_far)
{
  vec4 color = vec4(0.0);
  float cover = 0.0;
  vec2 votes = vec2(0.0);
  for (int y = 0; y < not_unrolled(4); y++) {
    for (int x = 0; x < 4; x++) {
      DofTexel one = dof_fetch(field, shapes, 2 * at + ivec2(x, y) - 1, is_far);
      float weight = dof_tent(x) * dof_tent(y) * one.cover * dof_passed_on(one.radius, reach);
      color += weight * one.color;
      cover += weight;
      votes += weight * dof_prominence(one.color, 1.0) * vec2(1.0, 1.0 / one.radius);
    }
  }
  return dof_halved(color, cover, votes);
}

/* ---- Upsampling ---- */

/* A blurred field's color and coverage, from the two as they are stored. */
DofTexel dof_blurred(vec4 covered, vec4 covers, const bool is_far)
{
  float cover = is_far ? covers.x : covers.y;
  return dof_texel(cover > 0.0 ? covered / cover : vec4(0.0), vec2(cover, 0.0));
}

/* Upsamples a blurred field bilinearly, for a pixel of the next finer level. */
DofTexel dof_upsample(vec2 pixel, sampler2D blurred, sampler2D covers, const bool is_far)
{
  vec2 uv = 0.5 * pixel / vec2(textureSize(covers, 0));
  return dof_blurred(tap(blurred, uv), tap(covers, uv), is_far);
}

/* Keys' cubic with a = -1, a quarter of a texel past the second of four. */
float dof_cubic(int i) { return (i < 2 ? (i == 0 ? -9.0 : 57.0) : (i == 2 ? 19.0 : -3.0)) / 64.0; }

/* Upsamples with a cubic, which undoes some of the blur that downsampling gave the bokeh's rim. It
 * stays within the four nearest texels' range, so that a highlight gets no dark ring. */
DofTexel dof_upsample_cubic(vec2 pixel, sampler2D blurred, sampler2D covers, const bool is_far)
{
  DofTexel soft = dof_upsample(pixel, blurred, covers, is_far);
  if (soft.cover > 0.0) {
    ivec2 at = ivec2(pixel), outward = (at & 1) * 2 - 1;
    vec4 change = vec4(0.0), least = vec4(0.0), most = vec4(0.0);
    float cover = 0.0;
    vec2 cover_range = vec2(soft.cover);
    for (int y = 0; y < not_unrolled(4); y++) {
      for (int x = 0; x < not_unrolled(4); x++) {
        ivec2 other = (at >> 1) + outward * ivec2(x - 1, y - 1);
        vec4 both = dof_stored(covers, other);
        float its_cover = is_far ? both.x : both.y, weight = dof_cubic(x) * dof_cubic(y);
        vec4 apart = (dof_stored(blurred, other) - its_cover * soft.color) / max(its_cover, soft.cover);
        change += weight * apart;
        cover += weight * its_cover;
        if (x >= 1 && x <= 2 && y >= 1 && y <= 2) {
          least = min(least, apart);
          most = max(most, apart);
          cover_range = vec2(min(cover_range.x, its_cover), max(cover_range.y, its_cover));
        }
      }
    }
    soft.color += clamp(change, least, most);
    soft.cover = clamp(cover, max(cover_range.x, 0.01 * soft.cover), cover_range.y);
  }
  return soft;
}
