// A short game through the C interface, and then every way of misusing it.
//
//     game FOLDER RECORDING.ron
//
// FOLDER is Rigyard's checkout. It prints the version, the tick, the state hash, and where the arm's hand is.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rigyard.h"

#define CHECK(condition) check((condition), #condition, __LINE__)
#define GIVES(result, call) CHECK((call) == RIGYARD_RESULT_##result)
#define OK(call) GIVES(OK, call)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum { TICKS = 90 };

static const RigyardQuat UNTURNED = {0, 0, 0, 1};
static const char *folder;

static void check(bool holds, const char *what, int line) {
    if (!holds) {
        char message[256];
        rigyard_last_error(message, sizeof message);
        fprintf(stderr, "line %d: %s\nthe last error: %s\n", line, what, message);
        exit(1);
    }
}

static bool last_error_has(const char *words) {
    char message[512];
    rigyard_last_error(message, sizeof message);
    return strstr(message, words) != NULL;
}

static RigyardVec3 vec3(float x, float y, float z) {
    RigyardVec3 vector = {x, y, z};
    return vector;
}

static RigyardPose at(float x, float y, float z) {
    RigyardPose pose = {vec3(x, y, z), UNTURNED};
    return pose;
}

static bool is_same(RigyardObject a, RigyardObject b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

// The game's own store. `user` holds the last file that was read.
static bool read_asset(void *user, const char *path, const uint8_t **bytes, size_t *size) {
    uint8_t **held = (uint8_t **)user;
    char whole[4096];
    snprintf(whole, sizeof whole, "%s/%s", folder, path);
    FILE *file = fopen(whole, "rb");
    if (!file) {
        return false;
    }
    fseek(file, 0, SEEK_END);
    *size = (size_t)ftell(file);
    rewind(file);
    *bytes = *held = (uint8_t *)realloc(*held, *size);
    bool is_read = fread(*held, 1, *size, file) == *size;
    fclose(file);
    return is_read;
}

static RigyardAsset open_asset(const char *path) {
    char whole[4096];
    RigyardAsset asset;
    snprintf(whole, sizeof whole, "%s/%s", folder, path);
    OK(rigyard_asset_open(whole, &asset));
    return asset;
}

static RigyardObject find(RigyardSimulation world, const char *name) {
    RigyardObject object;
    OK(rigyard_find(world, name, &object));
    return object;
}

// tests/c_program.rs gives the same input through the Rust API. Gives the despawned crate.
static RigyardObject play(RigyardSimulation world, RigyardPrefab crate) {
    RigyardObject hero = find(world, "Hero"), limb = find(world, "Reach"), copy = {{0, 0}}, body = {{0, 0}};
    size_t landings = 0, count;
    for (int tick = 0; tick < TICKS; tick++) {
        RigyardSteering steering = {0.25f, -1, 0, false, tick == 20};
        OK(rigyard_drive(world, hero, steering));
        OK(rigyard_aim(world, limb, vec3(-0.5f, 0.75f + (float)tick / 512, -2.5f)));
        if (tick == 5) {
            OK(rigyard_spawn(world, crate, at(3, 1, 3), &copy));
            OK(rigyard_find_under(world, copy, "Crate", &body));
            OK(rigyard_push_at(world, body, vec3(4, 0, 0), vec3(3, 1.25f, 3)));
            RigyardState state;
            GIVES(NOT_YET_SPAWNED, rigyard_state(world, body, &state));
        } else if (tick == 10) {
            RigyardPlayback once = {0.25f, 2, 0, true};
            OK(rigyard_play_clip(world, find(world, "Arm"), "Grip", &once));
        } else if (tick == 60) {
            RigyardContact contacts[32];
            OK(rigyard_contacts(world, contacts, COUNT(contacts), &count));
            CHECK(count > 0 && fabsf(contacts[0].normal.y) > 0.9f);
            OK(rigyard_despawn(world, copy));
        }
        OK(rigyard_step(world));
        RigyardEvent events[16];
        OK(rigyard_tick_events(world, events, COUNT(events), &count));
        for (size_t i = 0; i < count; i++) {
            landings += events[i].kind == RIGYARD_EVENT_KIND_COLLISION_ENTER && is_same(events[i].a, body);
        }
    }
    CHECK(landings > 0);
    return body;
}

// Gives the place of the hand.
static RigyardVec3 read_bones(RigyardSimulation world) {
    RigyardObject arm = find(world, "Arm");
    size_t count, posed, length;
    OK(rigyard_bones(world, arm, NULL, 0, &count));
    RigyardBone *bones = (RigyardBone *)malloc(count * sizeof *bones);
    RigyardBonePose *poses = (RigyardBonePose *)malloc(count * sizeof *poses);
    GIVES(BUFFER_TOO_SMALL, rigyard_bones(world, arm, bones + 1, count - 1, &posed));
    OK(rigyard_bones(world, arm, bones, count, &count));
    OK(rigyard_bone_poses(world, arm, 1, poses, count, &posed));
    CHECK(posed == count);
    RigyardMatrix hand = {{0}}, skin[32];
    for (size_t i = 0; i < count; i++) {
        char name[64];
        OK(rigyard_name(world, bones[i].object, name, sizeof name, &length));
        CHECK(length == strlen(name));
        if (strcmp(name, "Elbow") == 0) {
            CHECK(fabsf(poses[i].rotation.w - bones[i].rest.rotation.w) > 1e-3f);
        } else if (strcmp(name, "Hand") == 0) {
            OK(rigyard_transform(world, bones[i].object, 1, &hand));
        }
    }
    OK(rigyard_skin_matrices(world, arm, 0.5f, skin, COUNT(skin), &posed));
    CHECK(posed >= 4 && skin[0].m[15] == 1);
    GIVES(WRONG_LENGTH, rigyard_set_pose(world, arm, poses, count - 1));
    free(bones);
    free(poses);
    return vec3(hand.m[12], hand.m[13], hand.m[14]);
}

static void ask_questions(RigyardSimulation world) {
    RigyardObject hero = find(world, "Hero"), found[4];
    RigyardState state;
    RigyardHit hit;
    char words[64];
    size_t count;
    float error;
    OK(rigyard_state(world, hero, &state));
    CHECK(state.pose.position.z < 2);
    OK(rigyard_statuses(world, hero, words, sizeof words, &count));
    CHECK(strstr(words, "grounded"));
    OK(rigyard_signal(world, find(world, "Reach"), "tip_error", &error));
    CHECK(error < 0.01f);
    OK(rigyard_objects(world, found, COUNT(found), &count));
    CHECK(count >= 1 && is_same(found[0], hero));

    OK(rigyard_cast_ray(world, vec3(4, 2, 0), vec3(4, -2, 0), NULL, &hit));
    CHECK(hit.found && fabsf(hit.distance - 2) < 1e-4f && is_same(hit.object, find(world, "Ground")));
    RigyardShape ball = {RIGYARD_SHAPE_KIND_SPHERE, 0.5f, 0, {0, 0, 0}, at(4, 2, 0)};
    OK(rigyard_sweep(world, ball, vec3(4, -2, 0), NULL, &hit));
    CHECK(fabsf(hit.distance - 1.5f) < 1e-3f);
    const char *layers[] = {"Default"};
    RigyardFilter nothing = {layers, 1, {{0, 0}}, false}, triggers = {NULL, 0, hero, true};
    OK(rigyard_closest(world, ball, 9, &nothing, &hit));
    CHECK(!hit.found);
    ball.pose = at(-3, 2, -3);
    OK(rigyard_overlap(world, ball, &triggers, found, COUNT(found), &count));
    CHECK(count == 1 && is_same(found[0], find(world, "Goal")));
}

static void drop_a_sheet(void) {
    const char *text = "(version: 2, objects: [(id: 1, name: \"Sheet\", parts: [SoftBody()],"
                       "look: Blockout(piece: Sheet(columns: 3, rows: 3)))])";
    RigyardAsset asset;
    RigyardSimulation world;
    RigyardSoftCounts counts;
    OK(rigyard_asset_from_bytes("sheet.ron", (const uint8_t *)text, strlen(text), &asset));
    OK(rigyard_simulation_create(asset, RIGYARD_HISTORY_FULL, &world));
    OK(rigyard_asset_destroy(asset));
    RigyardObject sheet = find(world, "Sheet");
    OK(rigyard_soft_surface(world, sheet, 1, 0, NULL, &counts));
    CHECK(counts.surfaces == 1 && counts.vertices == 9 && counts.triangles == 8);
    RigyardVec3 positions[9];
    uint32_t indices[24];
    RigyardSoftBuffers room = {positions, NULL, NULL, 9, indices, 8};
    OK(rigyard_seek(world, 6));
    OK(rigyard_soft_surface(world, sheet, 1, 0, &room, &counts));
    float fallen = positions[indices[23]].y;
    OK(rigyard_seek(world, 0));
    OK(rigyard_soft_surface(world, sheet, 1, 0, &room, &counts));
    CHECK(fabsf(positions[indices[23]].y - fallen - 0.05f) < 0.01f);
    room.triangle_capacity = 7;
    GIVES(BUFFER_TOO_SMALL, rigyard_soft_surface(world, sheet, 1, 0, &room, &counts));
    GIVES(BAD_ARGUMENT, rigyard_soft_surface(world, sheet, 1, 1, NULL, &counts));
    OK(rigyard_simulation_destroy(world));
}

static void set_a_flag(void) {
    const char *text = "(version: 2, objects: [(id: 1, name: \"Key\", parts: [Collider(shape: Box(), trigger: true),"
                       "Rule(then: [(does: SetFlag(name: \"key\"))])])])";
    RigyardAsset asset;
    RigyardSimulation world;
    char flags[16];
    size_t length;
    OK(rigyard_asset_from_bytes("key.ron", (const uint8_t *)text, strlen(text), &asset));
    OK(rigyard_simulation_create(asset, RIGYARD_HISTORY_OFF, &world));
    GIVES(UNKNOWN_NAME, rigyard_set_flag(world, "lock", true));
    OK(rigyard_set_flag(world, "key", true));
    OK(rigyard_step(world));
    OK(rigyard_flags(world, flags, sizeof flags, &length));
    CHECK(strcmp(flags, "key\n") == 0);
    OK(rigyard_simulation_destroy(world));
    OK(rigyard_asset_destroy(asset));
}

// Every call on an object, with a simulation or an object that is not there.
static void try_stale(RigyardSimulation world, RigyardObject object) {
    RigyardSteering still = {0, 0, 0, false, false};
    RigyardVec3 zero = {0, 0, 0};
    RigyardState state;
    RigyardMatrix matrix;
    RigyardSoftCounts counts;
    size_t count;
    float value;
    GIVES(STALE_HANDLE, rigyard_drive(world, object, still));
    GIVES(STALE_HANDLE, rigyard_aim(world, object, zero));
    GIVES(STALE_HANDLE, rigyard_aim_turned(world, object, at(0, 0, 0)));
    GIVES(STALE_HANDLE, rigyard_set_weight(world, object, 1, 0));
    GIVES(STALE_HANDLE, rigyard_set_spring_weight(world, object, 1, 0));
    GIVES(STALE_HANDLE, rigyard_release(world, object));
    GIVES(STALE_HANDLE, rigyard_play_clip(world, object, "Grip", NULL));
    GIVES(STALE_HANDLE, rigyard_stop_clip(world, object, 0));
    GIVES(STALE_HANDLE, rigyard_set_pose(world, object, NULL, 0));
    GIVES(STALE_HANDLE, rigyard_set_ragdoll(world, object, RIGYARD_RAGDOLL_MODE_LIMP, 1, 1, 0));
    GIVES(STALE_HANDLE, rigyard_move_to(world, object, at(0, 0, 0)));
    GIVES(STALE_HANDLE, rigyard_push(world, object, zero));
    GIVES(STALE_HANDLE, rigyard_push_at(world, object, zero, zero));
    GIVES(STALE_HANDLE, rigyard_teleport(world, object, zero));
    GIVES(STALE_HANDLE, rigyard_teleport_turned(world, object, at(0, 0, 0)));
    GIVES(STALE_HANDLE, rigyard_set_enabled(world, object, true));
    GIVES(STALE_HANDLE, rigyard_set_layer(world, object, "Default"));
    GIVES(STALE_HANDLE, rigyard_despawn(world, object));
    GIVES(STALE_HANDLE, rigyard_state(world, object, &state));
    GIVES(STALE_HANDLE, rigyard_statuses(world, object, NULL, 0, &count));
    GIVES(STALE_HANDLE, rigyard_signal(world, object, "speed", &value));
    GIVES(STALE_HANDLE, rigyard_transform(world, object, 1, &matrix));
    GIVES(STALE_HANDLE, rigyard_bones(world, object, NULL, 0, &count));
    GIVES(STALE_HANDLE, rigyard_bone_poses(world, object, 1, NULL, 0, &count));
    GIVES(STALE_HANDLE, rigyard_skin_matrices(world, object, 1, NULL, 0, &count));
    GIVES(STALE_HANDLE, rigyard_morph_weights(world, object, NULL, 0, &count));
    GIVES(STALE_HANDLE, rigyard_soft_surface(world, object, 1, 0, NULL, &counts));
    GIVES(STALE_HANDLE, rigyard_find_under(world, object, "Crate", &object));
}

static void misuse(RigyardSimulation world, RigyardPrefab crate, RigyardObject despawned) {
    RigyardObject hero = find(world, "Hero"), zeroed = {{0, 0}}, forged = hero, object;
    RigyardSimulation other, none = {0};
    RigyardAsset level;
    uint8_t *held = NULL;
    GIVES(FILE, rigyard_asset_from_source(read_asset, &held, "nowhere.ron", &level));
    CHECK(last_error_has("nowhere.ron"));
    OK(rigyard_asset_from_source(read_asset, &held, "examples/game/level.ron", &level));
    free(held);
    GIVES(BAD_ARGUMENT, rigyard_simulation_create(level, 7, &other));
    OK(rigyard_simulation_create(level, RIGYARD_HISTORY_OFF, &other));
    RigyardObject stranger = find(other, "Hero");
    GIVES(STALE_HANDLE, rigyard_spawn(other, crate, at(0, 0, 0), &object));
    GIVES(NO_HISTORY, rigyard_save_recording(other, "unsaved.ron"));
    OK(rigyard_simulation_destroy(other));
    OK(rigyard_asset_destroy(level));

    forged.bits[1] = 987654;
    RigyardObject stale[] = {zeroed, forged, despawned, stranger};
    for (size_t i = 0; i < COUNT(stale); i++) {
        try_stale(world, stale[i]);
    }
    try_stale(none, hero);
    try_stale(other, stranger);
    GIVES(STALE_HANDLE, rigyard_step(other));
    GIVES(STALE_HANDLE, rigyard_simulation_destroy(other));
    GIVES(STALE_HANDLE, rigyard_asset_destroy(level));
    GIVES(STALE_HANDLE, rigyard_simulation_create(level, RIGYARD_HISTORY_OFF, &other));
    OK(rigyard_simulation_destroy(none));

    char name[5];
    size_t count;
    GIVES(BAD_ARGUMENT, rigyard_asset_open(NULL, &level));
    GIVES(BAD_ARGUMENT, rigyard_asset_from_bytes("a.ron", NULL, 9, &level));
    GIVES(BAD_ARGUMENT, rigyard_asset_from_source(NULL, NULL, "a.ron", &level));
    GIVES(BAD_ARGUMENT, rigyard_find(world, NULL, &object));
    GIVES(BAD_ARGUMENT, rigyard_find(world, "\xff", &object));
    GIVES(BAD_ARGUMENT, rigyard_find(world, "Hero", NULL));
    GIVES(BAD_ARGUMENT, rigyard_spawn(world, crate, at(0, 0, 0), NULL));
    GIVES(BAD_ARGUMENT, rigyard_objects(world, NULL, 3, &count));
    GIVES(BAD_ARGUMENT, rigyard_objects(world, &object, 1, NULL));
    GIVES(BAD_ARGUMENT, rigyard_state_hash(world, NULL));
    GIVES(BUFFER_TOO_SMALL, rigyard_name(world, hero, name, 4, &count));
    OK(rigyard_name(world, hero, name, count + 1, &count));
    GIVES(UNKNOWN_NAME, rigyard_find(world, "Nobody", &object));
    GIVES(WRONG_KIND, rigyard_aim(world, hero, vec3(0, 0, 0)));
    GIVES(BAD_NUMBER, rigyard_teleport(world, hero, vec3(NAN, 0, 0)));
    CHECK(last_error_has("\"Hero\": position"));
    CHECK(rigyard_last_error(name, sizeof name) == rigyard_last_error(NULL, 0) && strcmp(name, "\"Her") == 0);
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    folder = argv[1];
    RigyardAsset level = open_asset("examples/game/level.ron"), box = open_asset("examples/game/crate.ron");
    RigyardSimulation world;
    RigyardPrefab crate;
    OK(rigyard_simulation_create(level, RIGYARD_HISTORY_INPUTS, &world));
    OK(rigyard_add_prefab(world, box, &crate));
    OK(rigyard_asset_destroy(level));
    OK(rigyard_asset_destroy(box));

    RigyardObject despawned = play(world, crate);
    ask_questions(world);
    drop_a_sheet();
    set_a_flag();
    misuse(world, crate, despawned);
    // A call that was refused has left nothing for this step to do, and timing it changes nothing.
    double seconds;
    OK(rigyard_stage_time(world, RIGYARD_STAGE_CHARACTERS, &seconds));
    CHECK(seconds == 0);
    OK(rigyard_time_stages(world, true));
    OK(rigyard_step(world));
    OK(rigyard_stage_time(world, RIGYARD_STAGE_CHARACTERS, &seconds));
    CHECK(seconds > 0);
    GIVES(BAD_ARGUMENT, rigyard_stage_time(world, 99, &seconds));
    RigyardVec3 hand = read_bones(world);

    uint64_t hash;
    uint32_t tick;
    OK(rigyard_tick(world, &tick));
    OK(rigyard_state_hash(world, &hash));
    OK(rigyard_save_recording(world, argv[2]));
    OK(rigyard_simulation_destroy(world));
    printf("%s %u %016llx %.5f %.5f %.5f\n", rigyard_version(), (unsigned)tick, (unsigned long long)hash,
           (double)hand.x, (double)hand.y, (double)hand.z);
    return 0;
}
