/* Tone mapping operators: ACES, AgX, Khronos PBR Neutral, Reinhard, Hable, and Godot's and Unity's
 * versions. Each names its source.
 *
 * Vectors multiply from the left, so that the matrices read row by row. */

vec3 hill_curve(vec3 x)
{
  return (x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.4329510) + 0.238081);
}

/* Stephen Hill's fit of the ACES reference rendering and sRGB output transforms. */
vec3 hill_transform(vec3 color)
{
  vec3 x = hill_curve(color * mat3(0.59719, 0.35458, 0.04823,
                                   0.07600, 0.90834, 0.01566,
                                   0.02840, 0.13383, 0.83777));
  return x * mat3(1.60475, -0.53108, -0.07367,
                  -0.10208, 1.10813, -0.00605,
                  -0.00327, -0.07276, 1.07602);
}

vec3 tone_aces(vec3 color) { return hill_transform(color / 0.6); }

vec3 agx_inset(vec3 color)
{
  return color * mat3(0.544814, 0.373787, 0.081399,
                      0.140417, 0.754138, 0.105445,
                      0.088810, 0.178872, 0.732318);
}

/* Troy Sobotka's AgX: 16.5 stops of inset Rec. 2020 through a sigmoid. The sigmoid is Blender's,
 * of slope 2.4 at middle gray and power 1.5, with each half scaled to end at black or white. */
vec3 tone_agx(vec3 color)
{
  vec3 x = agx_inset(color);
  const float gray = 0.18, slope = 2.4 / 16.5; /* for each stop, from 10 under gray to 6.5 over */
  x = slope * log2(clamp(x, gray * exp2(-10.0), gray * exp2(6.5))) - slope * log2(gray);
  vec3 t = max(x * (-1.0 / 0.56568), x * (1.0 / 0.71519));
  x = 0.48943 + x * pow(1.0 + t * sqrt(t), vec3(-1.0 / 1.5));
  x = x * mat3(1.127101, -0.110607, -0.016494,
               -0.141330, 1.157824, -0.016494,
               -0.141330, -0.110607, 1.251937);
  return pow(max(x, 0.0), vec3(2.4)) * mat3(1.660491, -0.587641, -0.072850,
                                            -0.124550, 1.132900, -0.008350,
                                            -0.018151, -0.100579, 1.118730);
}

/* Khronos PBR Neutral: less the 4 % that a dielectric reflects, 1:1 up to 0.76, then a shoulder. */
vec3 tone_neutral(vec3 color)
{
  float low = min(min3(color), 0.08);
  color -= low - 6.25 * low * low;
  float peak = max(max3(color), 0.76);
  float top = 1.0 - 0.24 * 0.24 / (peak - 0.52);
  return mix(vec3(top), color * (top / peak), 1.0 / (0.15 * (peak - top) + 1.0));
}

/* Reinhard et al. 2002, equation 4, on each channel. */
vec3 tone_reinhard(vec3 color, float white)
{
  return color * (1.0 + color / (white * white)) / (1.0 + color);
}

/* John Hable's curve for Uncharted 2, (x (a x + c b) + d e) / (x (a x + b) + d f) - e / f, over one
 * denominator so that black stays black. */
vec3 hable_curve(vec3 x, vec3 abc, vec3 def)
{
  float base = def.y / def.z;
  return x * (abc.x * (1.0 - base) * x + abc.y * (abc.z - base)) /
         (x * (abc.x * x + abc.y) + def.x * def.z);
}

/* x to the `power`, for x up to 1; exactly 0 at 0. */
vec3 share_to_power(vec3 x, float power)
{
  x = clamp(x, 0.0, 1.0);
  return sign(x) * pow(max(x, 1e-30), vec3(power));
}

vec3 tone_godot_filmic(vec3 color, float white)
{
  vec3 abc = vec3(0.22, 0.3, 0.1), def = vec3(0.2, 0.01, 0.3);
  return hable_curve(2.0 * color, abc, def) / hable_curve(vec3(2.0 * white), abc, def);
}

vec3 tone_godot_aces(vec3 color, float white)
{
  return hill_transform(1.8 * color) / hill_curve(vec3(1.8 * white));
}

/* Allen Pestaluky's curve. A sigmoid of the power `contrast` and a Reinhard shoulder that ends at
 * `white` meet at middle gray, which stays in place. */
vec3 tone_godot_agx(vec3 color, float white, float contrast)
{
  vec3 x = agx_inset(color);
  vec3 rise = share_to_power(x / 0.18, contrast);
  vec3 above = max(x - 0.18, 0.0);
  float span = white - 0.18;
  vec3 shoulder = (contrast * above + above * above / (span * span)) / (1.0 + contrast * above);
  x = min(rise / (rise + 0.82 / 0.18) + 0.82 * shoulder, 1.0);
  return x * mat3(1.964887, -0.855988, -0.108899,
                  -0.299313, 1.326398, -0.027085,
                  -0.164353, -0.238184, 1.402537);
}

vec3 tone_unity_neutral(vec3 color)
{
  vec3 abc = vec3(0.2, 0.29, 0.24), def = vec3(0.272, 0.02, 0.3);
  vec3 gain = 1.0 / hable_curve(vec3(5.3), abc, def);
  return hable_curve(color * gain, abc, def) * gain;
}

float ap1_luma(vec3 color) { return dot(color, vec3(0.272229, 0.674082, 0.053689)); }

/* What ACES 1.0 does before its curve: dark, vivid colors are lifted and reds are held back, in
 * AP0; then all lose a little saturation, in AP1. */
vec3 aces_rendering(vec3 color)
{
  vec3 c = color * mat3(0.4397010, 0.3829780, 0.1773350,
                        0.0897923, 0.8134230, 0.0967616,
                        0.0175440, 0.1115440, 0.8707040);
  float vivid = (max(max3(c), 1e-4) - max(min3(c), 1e-4)) / max(max3(c), 1e-2);
  vec2 plane = vec2(c.r - 0.5 * (c.g + c.b), 0.8660254 * (c.g - c.b));
  float level = (c.r + c.g + c.b + 1.75 * length(plane)) / 3.0;
  float t = clamp(vivid / 0.4 - 1.0, -1.0, 1.0);
  float lift = 0.05 * (0.5 + t - 0.5 * t * abs(t));
  c *= 1.0 + lift * clamp(0.08 / max(level, 1e-6) - 0.5, 0.0, 1.0);
  float red = 1.0 - smoothstep(0.0, radians(67.5), safe_atan(abs(plane.y), plane.x));
  c.r += 0.18 * red * red * vivid * (0.03 - c.r);
  c = max(c * mat3(1.4514393, -0.2365107, -0.2149286,
                   -0.0765538, 1.1762297, -0.0996759,
                   0.0083161, -0.0060324, 0.9977163), 0.0);
  return mix(vec3(ap1_luma(c)), c, 0.96);
}

/* And after it: the change for a dim room, and from AP1 to Rec. 709. */
vec3 aces_output(vec3 color)
{
  color *= pow(max(ap1_luma(color), 1e-9), 0.9811 - 1.0);
  return mix(vec3(ap1_luma(color)), color, 0.93) * mat3(1.70505, -0.62179, -0.08326,
                                                        -0.13026, 1.14080, -0.01055,
                                                        -0.02400, -0.12897, 1.15297);
}

vec3 tone_unity_aces(vec3 color) { return aces_output(max(hill_curve(aces_rendering(color)), 0.0)); }

vec3 tone_unity_v2_aces(vec3 color)
{
  vec3 x = aces_rendering(color);
  return aces_output(x * (2.785085 * x + 0.107772) / (x * (2.936045 * x + 0.887122) + 0.806889));
}

/* toe: its end's x and y, and its power. line: its offset and power. shoulder: its first and last
 * x, how far below `top` it starts, and its power. */
vec3 tone_unity_custom(vec3 color, vec3 toe, vec2 line, vec4 shoulder, float top, float peak)
{
  vec3 low = toe.y * share_to_power(color / toe.x, toe.z);
  vec3 middle = share_to_power(color + line.x, line.y);
  vec3 left = (shoulder.y - color) / max(shoulder.y - shoulder.x, 1e-9);
  vec3 high = top - shoulder.z * share_to_power(left, shoulder.w);
  return mix(mix(low, middle, step(toe.x, color)), high, step(shoulder.x, color)) / peak;
}

vec3 tone_expose(vec3 color, float gain, float lowest) { return clamp(color * gain, lowest, 1e6); }

vec3 tone_clip(vec3 color) { return clamp(color, 0.0, 1.0); }
