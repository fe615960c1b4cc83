//! A level's rules, in a game.

use rigyard::Steering;
use rigyard::editor::LogicPiece;

use super::*;

#[test]
fn a_key_or_the_game_sets_the_flag_that_opens_a_door() {
    for (x, is_given, gets_through) in [(0.0, false, true), (2.0, false, false), (2.0, true, true)] {
        let mut sketch = level_floor();
        sketch.add("Hero", Vec3::Z * 6.0, [hero()]);
        sketch.logic_piece(LogicPiece::KeyAndLock, Vec3::ZERO);
        let key = sketch.named("Key");
        sketch.object(key).transform.position.x = x;
        let mut game = sketch.game();
        let hero = game.find("Hero").unwrap();
        assert!(game.set_flag("kye", true).is_err());
        game.set_flag("key", is_given).unwrap();
        for _ in 0..180 {
            game.drive(hero, Steering::toward([0.0, -1.0])).unwrap();
            game.step();
        }
        assert_eq!((place(&game, hero).z < -1.0, game.flags().eq(["key"])), (gets_through, gets_through));
    }
}
