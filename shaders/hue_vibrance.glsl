/* Hue, saturation and vibrance in Oklab: Ottosson, "A perceptual color space for image processing"
 * (2020). In its a-b plane the angle is hue and the radius is chroma.
 *
 * Vectors multiply from the left, so that the matrices read row by row. */

vec3 hue_vibrance_to_oklab(vec3 color)
{
  vec3 cones = color * mat3(0.4122214708, 0.5363325363, 0.0514459929,
                            0.2119034982, 0.6806995451, 0.1073969566,
                            0.0883024619, 0.2817188376, 0.6299787005);
  vec3 roots = pow(max(cones, 0.0), vec3(1.0 / 3.0));
  return roots * mat3(0.2104542553, 0.7936177850, -0.0040720468,
                      1.9779984951, -2.4285922050, 0.4505937099,
                      0.0259040371, 0.7827717662, -0.8086757660);
}

vec3 hue_vibrance_from_oklab(vec3 lab)
{
  vec3 roots = lab * mat3(1.0, 0.3963377774, 0.2158037573,
                          1.0, -0.1055613458, -0.0638541728,
                          1.0, -0.0894841775, -1.2914855480);
  return (roots * roots * roots) * mat3(4.0767416621, -3.3077115913, 0.2309699292,
                                        -1.2684380046, 2.6097574011, -0.3413193965,
                                        -0.0041960863, -0.7034186147, 1.7076147010);
}

/* Grays have no hue, so the selection fades out toward them. */
float hue_vibrance_likeness(vec3 lab, vec3 target, float range)
{
  vec2 wanted = hue_vibrance_to_oklab(target).yz;
  float chroma = length(lab.yz);
  float cosine = dot(lab.yz, wanted) / max(chroma * length(wanted), 1e-12);
  return smoothstep(cos(1.5 * range), cos(0.5 * range), cosine) *
         smoothstep(0.0, 0.08, chroma / max(lab.x, 1e-6));
}

/* `full_turn` holds the cosine and sine of `turn`. */
vec3 hue_vibrance(vec3 color,
                  float turn,
                  vec2 full_turn,
                  float saturation,
                  float vibrance,
                  const int colors,
                  vec3 target,
                  float range,
                  mat3 to_rec_709,
                  mat3 from_rec_709,
                  const bool is_rec_709)
{
  color = max(color, 0.0);
  color = is_rec_709 ? color : to_rec_709 * color; /* Wider colors stay, as negative numbers. */
  vec3 lab = hue_vibrance_to_oklab(color);
  float weight = 1.0;
  vec2 turned = full_turn;
  if (colors != HUE_VIBRANCE_COLORS_ALL) {
    float likeness = hue_vibrance_likeness(lab, to_rec_709 * target, range);
    weight = colors == HUE_VIBRANCE_COLORS_SIMILAR ? likeness : 1.0 - likeness;
    turned = vec2(cos(weight * turn), sin(weight * turn));
  }
  float muted = sqrt(max(min3(color), 0.0) / max(max3(color), 1e-12));
  float gain = mix(1.0, saturation * (1.0 + vibrance * muted), weight);
  vec2 chroma = gain * (turned.x * lab.yz + turned.y * vec2(-lab.z, lab.y));
  color = hue_vibrance_from_oklab(vec3(lab.x, chroma));
  return max(is_rec_709 ? color : from_rec_709 * color, 0.0);
}
