/* The projections of Cycles' panoramic cameras, between a position in the frame and a direction in
 * view space. FX_PANORAMA is the layout. It is 0 for any other camera, which compiles all this
 * away. */

#define PANORAMA_SPHERE 1
#define PANORAMA_CYLINDER 2
#define PANORAMA_CUBE_FACE 3
#define PANORAMA_EQUISOLID 4

bool is_panorama() { return FX_PANORAMA != 0; }

/* Whether the frame's left edge continues at its right, as in a 360° panorama. */
bool frame_wraps() { return is_panorama() && fx_frame.optics.w > 0.0; }

float panorama_polynomial(float r)
{
  return fx_frame.optics.y + r * dot(fx_frame.terms, vec4(1.0, r, r * r, r * r * r));
}

vec3 panorama_ray_of(int kind, vec2 in_frame)
{
  vec2 p = fx_frame.span.xy + in_frame * fx_frame.span.zw;
  if (kind == PANORAMA_SPHERE) {
    return vec3(cos(p.y) * sin(p.x), sin(p.y), -cos(p.y) * cos(p.x));
  }
  if (kind == PANORAMA_CYLINDER) {
    return normalize(vec3(sin(p.x), p.y, -cos(p.x)));
  }
  if (kind == PANORAMA_CUBE_FACE) {
    return normalize(vec3(tan(p), -1.0));
  }
  float r = max(length(p), 1e-9);
  float angle = kind == PANORAMA_EQUISOLID ? 2.0 * asin(min(r, 1.0)) : panorama_polynomial(r);
  return vec3(p * (sin(angle) / r), -cos(angle));
}

vec3 panorama_ray(vec2 in_frame) { return panorama_ray_of(FX_PANORAMA, in_frame); }

vec2 panorama_place(vec3 direction)
{
  vec2 p;
  if (FX_PANORAMA == PANORAMA_SPHERE || FX_PANORAMA == PANORAMA_CYLINDER) {
    float middle = fx_frame.span.x + 0.5 * fx_frame.span.z;
    float level = max(length(direction.xz), 1e-12);
    p.x = safe_atan(direction.x, -direction.z);
    p.x -= TAU * round((p.x - middle) / TAU);
    p.y = FX_PANORAMA == PANORAMA_SPHERE ? safe_atan(direction.y, level) : direction.y / level;
  }
  else if (FX_PANORAMA == PANORAMA_CUBE_FACE) {
    p = vec2(safe_atan(direction.x, -direction.z), safe_atan(direction.y, -direction.z));
  }
  else {
    float aside = max(length(direction.xy), 1e-12);
    float angle = safe_atan(aside, -direction.z);
    float r = FX_PANORAMA == PANORAMA_EQUISOLID ? sin(0.5 * angle) : 0.0;
    /* Newton's method. */
    for (int i = 0; i < (FX_PANORAMA == PANORAMA_EQUISOLID ? 0 : 5); i++) {
      float slope = dot(fx_frame.terms, vec4(1.0, 2.0 * r, 3.0 * r * r, 4.0 * r * r * r));
      r -= (panorama_polynomial(r) - angle) / (abs(slope) > 1e-6 ? slope : 1e-6);
    }
    p = direction.xy * (r / aside);
  }
  return (p - fx_frame.span.xy) / fx_frame.span.zw;
}

/* A step in pixels, the shorter way round. */
vec2 shortest_step(vec2 pixels)
{
  return frame_wraps() ? vec2(pixels.x - frame_size().x * round(pixels.x / frame_size().x), pixels.y) : pixels;
}

float panorama_outward(vec2 in_frame)
{
  float r = length(fx_frame.span.xy + in_frame * fx_frame.span.zw);
  return FX_PANORAMA == PANORAMA_EQUISOLID ? r : abs(panorama_polynomial(r));
}

/* Limits an effect to a fisheye's image circle: outside it there is no scene, and so no fog. The
 * pixel filter carries some of the scene a little past the rim, where only dimming applies. */
vec4 within_rim(vec2 uv, vec4 before, vec4 after, float rim)
{
  vec2 place = frame_uv(uv), half_pixel = 0.5 / frame_size() * sign(place - 0.5);
  float here = panorama_outward(place);
  float across = 2.0 * abs(panorama_outward(place + half_pixel) - here) + 1e-9;
  float inside = (rim - here) / across; /* pixels */
  vec4 around = inside > -2.0 ? vec4(min(before.rgb, after.rgb), before.a) : before;
  return blend(around, after, 0.5 + inside);
}
