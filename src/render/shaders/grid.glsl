PASSED vec3 at;
// The middle and the radius of the part that is drawn.
uniform vec4 patch_at;

#ifdef VERTEX

in float corner;

void main() {
    vec2 side = square(int(corner));
    at = patch_at.xyz + vec3(side.x, 0.0, side.y) * patch_at.w;
    gl_Position = clip_from_world * vec4(at, 1.0);
}

#else

// The eye's place on the grid, the finest cell's width, and how far that cell has faded.
uniform vec4 cells;
uniform vec4 ink;

float lines(vec2 point, float cell) {
    vec2 step_size = fwidth(point / cell);
    vec2 away = abs(fract(point / cell + 0.5) - 0.5) / step_size;
    return (1.0 - min(min(away.x, away.y), 1.0)) * (1.0 - smoothstep(0.05, 0.3, max(step_size.x, step_size.y)));
}

void main() {
    vec2 point = at.xz + cells.xy;
    float strength = max(lines(point, cells.z) * 0.45 * (1.0 - cells.w), lines(point, cells.z * 10.0) * (1.0 - 0.55 * cells.w));
    strength = max(strength, lines(point, cells.z * 100.0));
    float fade = 1.0 - smoothstep(0.1, 1.0, distance(at, patch_at.xyz) / patch_at.w);
    result = vec4(to_srgb(ink.rgb), ink.a * strength * fade);
    // It is a backdrop, so that it never cuts through a level that reaches below it.
    gl_FragDepth = 1.0;
}

#endif
