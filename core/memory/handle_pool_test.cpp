#include "core/memory/handle_pool.hpp"

#include <gtest/gtest.h>

#include <set>
#include <vector>

namespace xtc::core {
namespace {

struct Thing {
  std::uint32_t index;
};
struct Owner {};
using Pool = HandlePool<Thing, Slot<Owner>>;

TEST(HandlePool, FindsAnObjectOnlyForItsOwnerAndGeneration) {
  Owner owner;
  const Owner stranger{};
  Pool pool;
  Thing* thing = pool.create(owner);
  const Handle handle = Pool::handle_of(*thing);
  EXPECT_EQ(Pool::find(handle, owner), thing);
  EXPECT_EQ(Pool::find(handle, stranger), nullptr);
  EXPECT_EQ(Pool::find(Handle{}, owner), nullptr);

  pool.destroy(*thing);
  ASSERT_EQ(pool.create(owner), thing);
  EXPECT_EQ(Pool::find(handle, owner), nullptr);
}

TEST(HandlePool, HandlesStayStaleWhenAnotherPoolTakesTheirSlots) {
  Owner owner;
  std::set<Handle> seen;
  for (int round = 0; round < 3; ++round) {
    Pool pool;
    for (int i = 0; i < 1000; ++i) {
      ASSERT_TRUE(seen.insert(Pool::handle_of(*pool.create(owner))).second);
    }
  }
}

TEST(HandlePool, ASlotWhoseGenerationsRunOutIsNotReused) {
  Owner owner;
  Pool pool;
  Thing* last = pool.create(owner);
  const std::uint32_t index = last->index;
  Pool::slot_of(*last).state = ((1U << generation_bits) - 1) << Slot<Owner>::flag_bits;
  pool.destroy(*last);
  for (int i = 0; i < 1000; ++i) ASSERT_NE(pool.create(owner)->index, index);
}

TEST(HandlePool, ShrinkingKeepsWhatIsReserved) {
  Owner owner;
  Pool pool;
  for (int i = 0; i < 5000; ++i) ASSERT_TRUE(pool.reserve());
  pool.shrink(Demand::least_spare);
  std::set<Handle> seen;
  for (int i = 0; i < 5000; ++i) {
    Handle handle{};
    pool.create_reserved(owner, handle);
    ASSERT_TRUE(seen.insert(handle).second);
  }
}

TEST(HandlePool, RenewingMakesTheOldHandleStale) {
  Owner owner;
  Pool pool;
  Thing* thing = pool.create(owner);
  const Handle before = Pool::handle_of(*thing);
  Handle after{};
  ASSERT_TRUE(Pool::renew(*thing, Pool::slot_of(*thing), after));
  EXPECT_EQ(Pool::find(before, owner), nullptr);
  EXPECT_EQ(Pool::find(after, owner), thing);
  Pool::slot_of(*thing).state = ((1U << generation_bits) - 1) << Slot<Owner>::flag_bits;
  EXPECT_FALSE(Pool::renew(*thing, Pool::slot_of(*thing), after));
}

TEST(HandlePool, ShrinkingKeepsTheLiveObjects) {
  Owner owner;
  Pool pool;
  std::vector<Thing*> things(5000);
  for (Thing*& thing : things) thing = pool.create(owner);
  Thing* kept = things[2500];
  const Handle handle = Pool::handle_of(*kept);
  for (Thing* thing : things) {
    if (thing != kept) pool.destroy(*thing);
  }
  EXPECT_EQ(pool.demand().surplus(), 4999U);

  pool.shrink(Demand::least_spare);
  EXPECT_EQ(pool.demand().surplus(), Demand::least_spare);
  ASSERT_EQ(Pool::find(handle, owner), kept);
  EXPECT_EQ(Pool::handle_of(*kept), handle);
}

}  // namespace
}  // namespace xtc::core
