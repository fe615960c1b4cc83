// Positions are in world axes, relative to the eye.

uniform mat4 clip_from_world;
// The view direction. w is the focus distance if the view is orthographic, and else zero.
uniform vec4 forward;

#ifdef VERTEX
#define PASSED out
#else
#define PASSED in
out vec4 result;
#endif

vec3 toward_eye(vec3 at) {
    return forward.w > 0.0 ? -forward.xyz : normalize(-at);
}

// Moves a point toward the eye by a share of its distance, to win or lose the depth test.
vec3 pulled(vec3 at, float share) {
    return at + toward_eye(at) * share * (forward.w > 0.0 ? forward.w : length(at));
}

// The corners of one triangle that covers the picture.
vec2 covering(float corner) {
    return vec2(corner == 1.0 ? 3.0 : -1.0, corner == 2.0 ? 3.0 : -1.0);
}

// The corners of two triangles that make a square from -1 to 1.
vec2 square(int corner) {
    return vec2(corner == 1 || corner == 2 || corner == 4 ? 1.0 : -1.0, corner == 2 || corner > 3 ? 1.0 : -1.0);
}

vec3 to_srgb(vec3 linear) {
    linear = clamp(linear, 0.0, 1.0);
    return mix(linear * 12.92, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
}

vec3 from_srgb(vec3 srgb) {
    return mix(srgb / 12.92, pow((srgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, srgb));
}
