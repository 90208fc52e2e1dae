/* Repairs a 3D viewport's depth buffer for effects. Three things spoil it:
 * - Overlays write into it, and toward the horizon the grid leaves little else.
 * - EEVEE adds a slope bias of fwidth() to each pixel, so that wires win their depth test
 *   (`is_biased`). That can be undone on a plane, but it scrambles the 2×2 quads on a silhouette,
 *   and against the sky it erases them.
 * - It has 24 bits, whose steps show as creases in the distance.
 *
 * `depth_planes` fits a plane to each quad and classifies it, `depth_verdicts` refines that by its
 * neighbors, and `depth_repaired` writes the result. The engine's buffer decides what is there.
 * `drawn` is our geometry pass, with all objects if `is_complete`: it gives the exact
 * value where the two agree, and fills the spoiled quads among those. Any other spoiled pixel
 * continues the nearby intact plane that has its color.
 *
 * `reversed_z` is 1 less the buffer's value: 0 on the sky, and linear across the screen on any
 * plane. `origin` is the image's corner in the region, which Blender's buffers cover whole. */

#include "lib/geometry.glsl"

#define QUAD_CONTESTED 0.0 /* spoiled, near something that only the engine has */
#define QUAD_SPOILED 1.0
#define QUAD_STEEP 2.0  /* a plane seen edge on, or a straight silhouette */
#define QUAD_TINTED 3.0 /* a plane under an overlay, which may be the overlay's own */
#define QUAD_INTACT 4.0
#define QUAD_AGREED 5.0 /* intact, and as we drew it */

#define DEPTH_NOISE 5e-7  /* eight steps of the buffer */
#define EEVEE_BIAS 9.6e-7 /* what it adds beside fwidth() */

float distance_of(float reversed_z)
{
  float scale = fx_frame.projection[2].z, offset = fx_frame.projection[3].z;
  float along_axis = is_orthographic() ? (offset - 1.0 + 2.0 * reversed_z) / scale :
                                         offset / ((1.0 + scale) - 2.0 * reversed_z);
  return reversed_z > 0.0 ? along_axis : FAR;
}

float reversed_z_of(float away)
{
  float scale = fx_frame.projection[2].z, offset = fx_frame.projection[3].z;
  float reversed_z = 0.5 * (is_orthographic() ? away * scale + 1.0 - offset : (1.0 + scale) - offset / away);
  return is_background(away) ? 0.0 : reversed_z;
}

/* The change of reversed Z for this `share` of the distance, or in an orthographic view of the
 * frame's width. */
float reversed_z_margin(float reversed_z, float share)
{
  float scale = fx_frame.projection[2].z;
  float unit = is_orthographic() ? -0.5 * scale * fx_frame.image.w : reversed_z - 0.5 * (1.0 + scale);
  return share * unit + DEPTH_NOISE;
}

bool is_same_surface(float first, float second)
{
  return abs(first - second) < reversed_z_margin(max(first, second), 0.015);
}

/* Within a pixel or two of the plane in which the grid lies. */
bool is_on_floor(ivec2 pixel, float reversed_z)
{
  float away = distance_of(reversed_z);
  float pixel_size = 2.0 * (is_orthographic() ? 1.0 : away) / (fx_frame.projection[1].y * frame_size().y);
  float height = view_to_world(view_position((vec2(pixel) + 0.5) / buffer_size(), away)).z;
  return reversed_z > 0.0 && abs(height) < 1.5 * pixel_size;
}

/* Left to right, then bottom to top. */
ivec2 quad_corner(int index) { return ivec2(index & 1, index >> 1); }

vec4 quad_texels(sampler2D source, ivec2 first)
{
  return vec4(fetch_clamped(source, first).r, fetch_clamped(source, first + quad_corner(1)).r,
              fetch_clamped(source, first + quad_corner(2)).r, fetch_clamped(source, first + 1).r);
}

vec4 quad_seen(sampler2D depth, ivec2 first) { return 1.0 - quad_texels(depth, first); }

vec4 quad_drawn(sampler2D drawn, ivec2 first)
{
  vec4 away = quad_texels(drawn, first);
  return vec4(reversed_z_of(away.x), reversed_z_of(away.y), reversed_z_of(away.z), reversed_z_of(away.w));
}

vec2 quad_slope(vec4 n) { return 0.5 * vec2(n.y - n.x + n.w - n.z, n.z - n.x + n.w - n.y); }
float quad_twist(vec4 n) { return abs(n.x + n.w - n.y - n.z); }
float quad_nearest(vec4 n) { return max(max(n.x, n.y), max(n.z, n.w)); }
float quad_furthest(vec4 n) { return min(min(n.x, n.y), min(n.z, n.w)); }
float quad_spread(vec4 n) { return quad_nearest(n) - quad_furthest(n); }
float slope_bias(vec2 slope) { return abs(slope.x) + abs(slope.y) + EEVEE_BIAS; }

/* Whether our own depths nearby account for this value. The engine's silhouettes are jittered and
 * biased, so near one of ours it contradicts nothing. */
bool is_explained(sampler2D drawn, ivec2 first, float reversed_z, const bool is_biased)
{
  vec2 range = vec2(FAR, -FAR);
  for (int i = 0; i < 16; i++) {
    ivec2 offset = ivec2(i & 3, i >> 2) * 5 / 3 - 2; /* -2, -1, 1, 3 */
    float away = fetch_clamped(drawn, first + offset).r;
    range = vec2(min(range.x, away), max(range.y, away));
  }
  float nearest = reversed_z_of(range.x), furthest = reversed_z_of(range.y);
  furthest -= is_biased ? 2.0 * (nearest - furthest) : 0.0;
  return abs(clamp(reversed_z, furthest, nearest) - reversed_z) < reversed_z_margin(reversed_z, 0.005);
}

/* Returns the reversed Z at a quad's center, its slope, and its QUAD_* verdict. */
vec4 depth_planes(vec2 pixel, sampler2D depth, sampler2D overlays, sampler2D drawn, ivec2 origin,
                  const bool has_overlays, const bool is_biased, const bool has_grid)
{
  ivec2 first = 2 * (ivec2(pixel) + origin / 2);
  vec4 n = quad_seen(depth, first), ours = quad_drawn(drawn, first - origin);
  float nearest = quad_nearest(n);
  vec2 alphas = vec2(1.0, 0.0);          /* the overlays' least and most */
  bool is_sky = quad_furthest(n) <= 0.0; /* but for overlays */
  for (int i = 0; i < 4; i++) {
    ivec2 at = first + quad_corner(i);
    float alpha = has_overlays ? fetch_clamped(overlays, at).a : 0.0;
    alphas = vec2(min(alphas.x, alpha), max(alphas.y, alpha));
    is_sky = is_sky && (n[i] <= 0.0 || alpha > 0.0 || (has_grid && is_on_floor(at - origin, n[i])));
  }
  /* A quad that the region's edge cuts is biased by what lies outside, up to the sky. */
  bool is_cut = is_biased && any(greaterThanEqual(first + 1, textureSize(depth, 0)));
  if (nearest <= 0.0 || (is_sky && is_biased)) {
    if (quad_nearest(ours) <= 0.0) {
      return vec4(0.0, 0.0, 0.0, QUAD_AGREED);
    }
    bool is_erased = is_cut || is_explained(drawn, first - origin, 0.0, is_biased);
    return vec4(0.0, 0.0, 0.0, is_erased ? QUAD_SPOILED : QUAD_INTACT);
  }
  vec2 slope = quad_slope(n);
  float center = dot(n, vec4(0.25)) + (is_biased ? slope_bias(slope) : 0.0);
  /* In Solid, 1 marks an object that is drawn in front. */
  bool is_plane = !is_cut && quad_furthest(n) > 0.0 && nearest < 1.0 && alphas.x < 1.0 &&
                  quad_twist(n) < reversed_z_margin(nearest, 0.002);
  bool is_agreed = abs(dot(ours, vec4(0.25)) - center) < slope_bias(slope) + reversed_z_margin(center, 0.001);
  bool is_steep = quad_spread(n) > reversed_z_margin(nearest, 0.015);
  bool is_covered = alphas.y > 0.0;
  float verdict = !is_plane  ? QUAD_SPOILED :
                  is_steep   ? (is_agreed || is_covered ? QUAD_SPOILED : QUAD_STEEP) :
                  is_agreed  ? QUAD_AGREED :
                  is_covered ? QUAD_TINTED :
                               QUAD_INTACT;
  /* Only the slope bias moves a surface into a quad in which we drew nothing. */
  if (verdict != QUAD_SPOILED && verdict != QUAD_AGREED && (is_biased || quad_nearest(ours) > 0.0)) {
    verdict = is_explained(drawn, first - origin, center, is_biased) ? QUAD_SPOILED : verdict;
  }
  return vec4(center, slope, verdict);
}

/* The verdicts that depend on the neighbors. */
vec4 depth_verdicts(vec2 pixel, sampler2D planes, ivec2 origin, const bool is_biased,
                    const bool has_grid, bool is_complete)
{
  vec4 own = texelFetch(planes, ivec2(pixel), 0);
  bool is_sky = own.x <= 0.0 && own.w >= QUAD_INTACT;
  if (own.w >= QUAD_INTACT && !(is_sky && is_biased && !is_complete)) {
    return own;
  }
  if (is_sky) { /* it may be the erased rim of a surface that we did not draw */
    for (int i = 0; i < 9; i++) {
      vec4 other = fetch_clamped(planes, ivec2(pixel) + ivec2(i % 3 - 1, i / 3 - 1));
      own.w = other.x > 0.0 && other.w > QUAD_SPOILED && other.w < QUAD_AGREED ? QUAD_CONTESTED : own.w;
    }
    return own;
  }
  int alike = 0;
  bool is_contested = false;
  for (int i = 0; i < 25; i++) {
    ivec2 offset = ivec2(i % 5 - 2, i / 5 - 2);
    vec4 other = fetch_clamped(planes, ivec2(pixel) + offset);
    is_contested = is_contested || other.w == QUAD_INTACT;
    float miss = abs(own.x + dot(own.yz, 2.0 * vec2(offset)) - other.x);
    alike += int(abs(offset.x) < 2 && abs(offset.y) < 2 && other.w > QUAD_SPOILED &&
        miss < reversed_z_margin(own.x, 0.01));
  }
  /* Lines and silhouettes are thin. A wide tinted plane is a face in edit mode, or else the grid. */
  bool is_grid = has_grid && is_on_floor(2 * (ivec2(pixel) + origin / 2) - origin, own.x);
  bool is_face = own.w == QUAD_TINTED && !is_complete && !is_grid;
  bool is_wide = (own.w == QUAD_STEEP || is_face) && alike > 5;
  return vec4(own.xyz, is_wide ? QUAD_INTACT : is_contested ? QUAD_CONTESTED : own.w == QUAD_STEEP ?
      QUAD_SPOILED : own.w);
}

/* What is known of a spoiled pixel, and the best surface for it so far. */
struct Repair {
  ivec2 at; /* in the region */
  vec4 color;
  vec2 limits;   /* of its reversed_z */
  float hint;    /* a reversed_z that it probably has, or */
  bool is_other; /* probably has not */
  float own;     /* the best guess without neighbors */
  bool is_own_nearby;
  float reversed_z;
  float cost;
};

Repair repair_with(Repair repair, ivec2 quad, bool is_far, sampler2D planes, sampler2D color,
                   ivec2 origin, ivec2 color_origin)
{
  quad = clamp(quad, origin / 2, origin / 2 + textureSize(planes, 0) - 1);
  vec4 plane = texelFetch(planes, quad - origin / 2, 0);
  vec2 offset = vec2(repair.at - 2 * quad) - 0.5;
  float reversed_z = max(plane.x + dot(plane.yz, offset), 0.0);
  float slack = reversed_z_margin(reversed_z, 0.015);
  if (plane.w < QUAD_INTACT || reversed_z < repair.limits.x - slack || reversed_z > repair.limits.y + slack) {
    return repair;
  }
  /* The near side of a quad of sky may be an erased rim, with the color of its surface. */
  ivec2 near_side = clamp(repair.at, 2 * quad, 2 * quad + 1);
  vec4 there = fetch_clamped(color, (plane.x > 0.0 ? near_side : 4 * quad + 1 - near_side) - color_origin);
  float unlike = distance(drop_non_finite(there), repair.color) / (length(repair.color.rgb) + 0.02);
  float cost = unlike + 0.004 * min(length(offset), 16.0);
  cost += is_same_surface(reversed_z, repair.hint) == repair.is_other ? 0.03 : 0.0;
  repair.is_own_nearby = repair.is_own_nearby || is_same_surface(reversed_z, repair.own);
  if (cost < repair.cost && !(is_far && unlike > 0.3)) {
    repair.cost = cost;
    repair.reversed_z = clamp(reversed_z, repair.limits.x, repair.limits.y);
  }
  return repair;
}

/* For a target of one quad: the row in which this GPU takes each pixel's dFdx(), and the column for
 * dFdy(). Fine derivatives use the pixel's own. Coarse ones, as most GPUs have, use one for all. */
vec2 depth_derivative_lines(vec2 pixel)
{
  float product = (pixel.x - 0.5) * (pixel.y - 0.5);
  return abs(vec2(dFdx(product), dFdy(product)));
}

/* Recovers what a biased quad still tells of one of its pixels. Its nearest value is a true one, but
 * has moved: off the near side of a straight silhouette, or under fine derivatives to the corner
 * opposite the pixel that differs from the other three. Coarse ones bias all four alike, which can
 * be undone unless the far side has gone past the buffer's end. */
Repair repair_from_biased(Repair repair, vec4 n, sampler2D derivative_lines)
{
  int corner = (repair.at.x & 1) + 2 * (repair.at.y & 1);
  float nearest = quad_nearest(n), spread = quad_spread(n);
  bool is_straight = quad_twist(n) <= 0.25 * spread;
  ivec2 lines = ivec2(texelFetch(derivative_lines, ivec2(0), 0).xy + 0.5);
  if (!is_straight && all(equal(lines, ivec2(texelFetch(derivative_lines, ivec2(1), 0).xy + 0.5)))) {
    float bias = slope_bias(vec2(n[2 * lines.x + 1] - n[2 * lines.x], n[lines.y + 2] - n[lines.y]));
    repair.own = n[corner] + bias > EEVEE_BIAS ? n[corner] + bias : 0.0; /* or it is the sky */
    repair.is_other = spread >= nearest && n[corner] > 0.0;
    repair.hint = repair.is_other ? bias : repair.own;
    return repair;
  }
  repair.hint = nearest;
  repair.is_other = !is_same_surface(nearest, nearest - spread) &&
                    n[is_straight ? corner : 3 - corner] > nearest - 0.25 * spread;
  repair.own = is_straight && spread < nearest ? n[corner] + slope_bias(quad_slope(n)) : nearest;
  return repair;
}

/* The pixel's repaired distance along the view axis. */
float repaired(vec2 pixel, sampler2D depth, sampler2D overlays, sampler2D planes, sampler2D color,
               sampler2D drawn, sampler2D derivative_lines, ivec2 origin, ivec2 color_origin,
               const bool has_overlays, const bool is_biased, const bool has_grid, bool is_complete)
{
  float ours = texelFetch(drawn, ivec2(pixel), 0).r;
  ivec2 at = ivec2(pixel) + origin, first = at / 2 * 2;
  vec4 plane = texelFetch(planes, at / 2 - origin / 2, 0);
  if (plane.w == QUAD_AGREED || (is_complete && plane.w != QUAD_INTACT && plane.w != QUAD_CONTESTED)) {
    return ours;
  }
  float seen = 1.0 - fetch_clamped(depth, at).r;
  if (plane.w == QUAD_INTACT) {
    return plane.x > 0.0 ? distance_of(seen + (is_biased ? slope_bias(plane.yz) : 0.0)) : FAR;
  }

  vec4 n = quad_seen(depth, first);
  bool is_quad_covered = false, is_near_grid = false;
  for (int i = 0; has_overlays && i < 4; i++) {
    is_quad_covered = is_quad_covered || fetch_clamped(overlays, first + quad_corner(i)).a > 0.0;
    is_near_grid = is_near_grid || (has_grid && is_on_floor(first + quad_corner(i) - origin, n[i]));
  }
  float alpha = has_overlays ? fetch_clamped(overlays, at).a : 0.0;
  /* Where the grid fades out it still writes depth. */
  bool is_covered = alpha > 0.0 || seen >= 1.0 || (is_near_grid && is_on_floor(ivec2(pixel), seen));
  float drawn_reversed_z = reversed_z_of(ours);
  if (!is_biased && !is_covered) {
    return abs(seen - drawn_reversed_z) < reversed_z_margin(seen, 0.001) ? ours : distance_of(seen);
  }
  float explained = 4.0 * quad_spread(quad_drawn(drawn, first - origin)) + reversed_z_margin(seen, 0.002);
  bool fits = drawn_reversed_z > seen - reversed_z_margin(seen, 0.015) &&
              (is_quad_covered ? drawn_reversed_z - seen : quad_spread(n)) < explained;
  bool could_be_ours = fits || (is_covered && is_near_grid && drawn_reversed_z > 0.0);
  if (seen >= 1.0 || (could_be_ours && plane.w != QUAD_CONTESTED)) {
    return ours;
  }

  Repair repair;
  repair.at = at;
  repair.color = drop_non_finite(fetch_clamped(color, at - color_origin));
  if (all(equal(repair.color, vec4(0.0)))) {
    return FAR;
  }
  repair.limits = vec2(is_covered ? 0.0 : seen, is_covered && !is_biased ? seen : 1.0);
  repair.hint = repair.own = repair.reversed_z = seen;
  repair.is_other = repair.is_own_nearby = false;
  repair.cost = 1e30;
  if (!is_covered && !is_quad_covered) {
    repair = repair_from_biased(repair, n, derivative_lines);
  }
  for (int i = 0; i < 25; i++) {
    ivec2 quad = at / 2 + ivec2(i % 5 - 2, i / 5 - 2);
    repair = repair_with(repair, quad, false, planes, color, origin, color_origin);
  }
  /* The grid leaves no gaps toward the horizon, nor does a bone or a camera's marker. */
  int furthest = is_covered && is_near_grid ? 100 : alpha >= 1.0 ? 16 : 0;
  for (int reach = 3; reach < furthest && repair.cost > 0.15; reach += 1 + reach / 3) {
    for (int side = -1; side <= 1; side += 2) {
      ivec2 quad = at / 2 + ivec2(0, side * reach);
      repair = repair_with(repair, quad, true, planes, color, origin, color_origin);
    }
  }
  /* A thing too thin for an intact quad of its own looks like none of its neighbors. */
  bool may_be_own = (!is_covered || seen <= 0.0 || plane.w == QUAD_TINTED) && !repair.is_own_nearby;
  bool is_unsettled = repair.cost >= 1e30 || (may_be_own && repair.cost > 0.3);
  float reversed_z = is_unsettled ? repair.own : repair.reversed_z;
  return is_same_surface(reversed_z, drawn_reversed_z) ? ours : distance_of(reversed_z);
}

/* 1 toward the horizon, where the grid's lines leave no intact quad between them, and 0 nearer by.
 * Their spacing on the screen goes with the focal length and the square of the grazing angle. */
float grid_density(vec2 pixel)
{
  vec2 uv = pixel / buffer_size();
  vec3 ray = normalize(view_to_world(view_position(uv, 2.0)) - view_to_world(view_position(uv, 1.0)));
  float focal_length = 0.5 * fx_frame.projection[1].y * frame_size().y;
  return is_orthographic() ? 0.0 : 1.0 - smoothstep(4.0, 7.0, abs(ray.z) * sqrt(focal_length));
}

/* Whether the grid's plane lies before this point, as seen from the eye. */
bool is_behind_grid(vec2 pixel, float reversed_z)
{
  float height = view_to_world(view_position(pixel / buffer_size(), distance_of(reversed_z))).z;
  return height * view_to_world(vec3(0.0)).z <= 0.0;
}

/* Behind a dense grid nothing is left of a surface that only the engine knows. If there is one,
 * `plain` has all objects without their displacement and procedural holes, and stands in there. */
float depth_repaired(vec2 pixel, sampler2D depth, sampler2D overlays, sampler2D planes, sampler2D color,
                     sampler2D drawn, sampler2D plain, sampler2D derivative_lines, ivec2 origin,
                     ivec2 color_origin, const bool has_overlays, const bool is_biased, const bool has_grid,
                     const bool has_plain, bool is_complete)
{
  float away = repaired(pixel, depth, overlays, planes, color, drawn, derivative_lines, origin, color_origin,
                        has_overlays, is_biased, has_grid, is_complete);
  float share = has_plain ? grid_density(pixel) : 0.0;
  if (share <= 0.0) {
    return away;
  }
  ivec2 at = ivec2(pixel) + origin;
  float seen = 1.0 - fetch_clamped(depth, at).r, stand_in = texelFetch(plain, ivec2(pixel), 0).r;
  bool is_intact = texelFetch(planes, at / 2 - origin / 2, 0).w >= QUAD_INTACT && fetch_clamped(overlays, at).a <= 0.0;
  if (!is_behind_grid(pixel, reversed_z_of(away)) && (is_intact || !is_on_floor(ivec2(pixel), seen))) {
    return away;
  }
  return share >= 1.0 || is_background(away) || is_background(stand_in) ? stand_in : mix(away, stand_in, share);
}
