PASSED vec4 paint;

#ifdef VERTEX

in vec3 start;
in vec3 end;
in vec4 row0;
in vec4 row1;
in vec4 row2;
in vec4 tint;
// The picture's size and the line's width in pixels, and its opacity.
uniform vec4 pen;

uniform vec4 cut;

vec4 projected(vec3 point) {
    return clip_from_world * vec4(pulled(point, 0.004), 1.0);
}

void main() {
    vec3 from = vec4(start, 1.0) * mat3x4(row0, row1, row2), to = vec4(end, 1.0) * mat3x4(row0, row1, row2);
#ifdef CUT
    float past_from = dot(from, cut.xyz) - cut.w, past_to = dot(to, cut.xyz) - cut.w;
    if (past_from > 0.0 && past_to > 0.0) to = from;
    else if (past_from > 0.0) from = mix(from, to, past_from / (past_from - past_to));
    else if (past_to > 0.0) to = mix(to, from, past_to / (past_to - past_from));
#endif
    vec4 a = projected(from), b = projected(to);
    // An end behind the eye has no place in the picture, so the line is cut at the near plane.
    float ahead_a = a.z + a.w, ahead_b = b.z + b.w;
    if (ahead_a < 0.0 && ahead_b > 0.0) a = mix(a, b, ahead_a / (ahead_a - ahead_b));
    if (ahead_b < 0.0 && ahead_a > 0.0) b = mix(b, a, ahead_b / (ahead_b - ahead_a));
    vec2 along = normalize((b.xy / b.w - a.xy / a.w) * pen.xy + 1e-6);
    vec2 side = square(gl_VertexID % 6);
    vec4 here = side.x < 0.0 ? a : b;
    here.xy += vec2(-along.y, along.x) * side.y * pen.z / pen.xy * here.w;
    gl_Position = here;
    paint = vec4(to_srgb(tint.rgb), tint.a * pen.w);
}

#else

void main() {
    result = paint;
}

#endif
