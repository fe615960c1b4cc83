// Jolt's side of jolt.rs. It reads lists of floats: the settings, the feet, each mesh's corners, an empty list, and then
// the headings for each second. It answers each of those with its processor time and the feet.
//
// Only the characters are updated. The level is static, so the physics system is never stepped.

#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <cstdio>
#include <ctime>
#include <vector>

using namespace JPH;

struct OneLayer : BroadPhaseLayerInterface {
    uint GetNumBroadPhaseLayers() const override { return 1; }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer) const override { return BroadPhaseLayer(0); }
};

static std::vector<float> receive() {
    uint32_t count = 0;
    if (fread(&count, sizeof count, 1, stdin) != 1) return {};
    std::vector<float> list(count);
    list.resize(fread(list.data(), sizeof(float), count, stdin));
    return list;
}

int main() {
    RegisterDefaultAllocator();
    Factory::sInstance = new Factory();
    RegisterTypes();
    OneLayer layers;
    ObjectVsBroadPhaseLayerFilter any_tree;
    ObjectLayerPairFilter any_pair;
    TempAllocatorImpl scratch(16 << 20);
    PhysicsSystem world;
    world.Init(65536, 0, 1024, 1024, layers, any_tree, any_pair);

    const std::vector<float> given = receive(), feet = receive();
    const float radius = given[0], half_height = given[1], skin = given[2], step = given[3], snap = given[4];
    const float slope = given[5], speed = given[6], gravity = given[7], rate = given[8];

    for (std::vector<float> c; !(c = receive()).empty();) {
        TriangleList triangles;
        for (size_t at = 0; at < c.size(); at += 9) {
            auto corner = [&](size_t first) { return Float3(c[first], c[first + 1], c[first + 2]); };
            triangles.emplace_back(corner(at), corner(at + 3), corner(at + 6));
        }
        // Jolt refuses a mesh that has only slivers.
        ShapeSettings::ShapeResult mesh = MeshShapeSettings(triangles).Create();
        if (mesh.HasError()) continue;
        BodyCreationSettings body(mesh.Get(), RVec3::sZero(), Quat::sIdentity(), EMotionType::Static, 0);
        world.GetBodyInterface().CreateAndAddBody(body, EActivation::DontActivate);
    }
    world.OptimizeBroadPhase();

    CharacterVirtualSettings settings;
    settings.mShape = new CapsuleShape(half_height - radius, radius);
    settings.mShapeOffset = Vec3(0, half_height, 0);
    settings.mCharacterPadding = skin;
    settings.mMaxSlopeAngle = slope;
    settings.mSupportingVolume = Plane(Vec3::sAxisY(), -radius);
    CharacterVirtual::ExtendedUpdateSettings climbing;
    climbing.mStickToFloorStepDown = Vec3(0, -snap, 0);
    climbing.mWalkStairsStepUp = Vec3(0, step, 0);
    std::vector<Ref<CharacterVirtual>> characters;
    for (size_t at = 0; at < feet.size(); at += 3) {
        RVec3 place(feet[at], feet[at + 1], feet[at + 2]);
        characters.push_back(new CharacterVirtual(&settings, place, Quat::sIdentity(), &world));
    }

    for (std::vector<float> headings; !(headings = receive()).empty();) {
        const clock_t start = clock();
        for (int tick = 0; tick < rate; tick++) {
            for (size_t nth = 0; nth < characters.size(); nth++) {
                CharacterVirtual &character = *characters[nth];
                const bool stands = character.GetGroundState() == CharacterBase::EGroundState::OnGround;
                const float fall = (stands ? 0 : character.GetLinearVelocity().GetY()) + gravity / rate;
                character.SetLinearVelocity(Vec3(headings[nth * 2] * speed, fall, headings[nth * 2 + 1] * speed));
                character.ExtendedUpdate(1 / rate, Vec3(0, gravity, 0), climbing, {}, {}, {}, {}, scratch);
            }
        }
        std::vector<float> answer{float(clock() - start) / CLOCKS_PER_SEC};
        for (const CharacterVirtual *character : characters) {
            const RVec3 place = character->GetPosition();
            answer.insert(answer.end(), {place.GetX(), place.GetY(), place.GetZ()});
        }
        fwrite(answer.data(), sizeof(float), answer.size(), stdout);
        fflush(stdout);
    }
}
