/* Exposure: a gain of 2^stops on linear light. */

vec4 exposure(vec4 color, float stops)
{
  return vec4(color.rgb * exp2(stops), color.a);
}
