/* Trails: an exponential moving average of the frames. */

vec4 trails(vec4 color, vec4 previous, float kept) { return mix(color, previous, kept); }
