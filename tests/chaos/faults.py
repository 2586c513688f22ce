"""The failures of a chaos run. Each returns once it is mended, so there is only ever one at a time."""

import signal
import time

from tests.chaos.setups import Cluster, OneNode, SentinelGroup


class Faults:
    def __init__(self, setup, replicas, chance):
        self.setup, self.replicas, self.chance = setup, replicas, chance

    def one_round(self, thorough):
        """Every fault that suits the set-up, in a random order."""
        faults = [self.kill_a_replica, self.pause_a_replica, self.flush_the_scripts]
        faults += {
            OneNode: [self.restart_redis, *[self.pause_redis] * thorough],
            SentinelGroup: [self.kill_a_primary, *[self.pause_a_primary, self.kill_a_sentinel] * thorough],
            Cluster: [self.kill_a_primary, self.move_slots, *[self.pause_a_primary] * thorough],
        }[type(self.setup)]
        return self.chance.sample(faults, len(faults))

    def kill_a_replica(self):
        replica = self.chance.choice(self.replicas)
        replica.kill()
        replica.start()

    def pause_a_replica(self):
        """Long enough for clients to give up on it and for the others to take its work. Then it carries on."""
        replica = self.chance.choice(self.replicas)
        replica.signal(signal.SIGSTOP)
        time.sleep(self.chance.uniform(2.5, 3.5))
        replica.signal(signal.SIGCONT)

    def flush_the_scripts(self):
        self.setup.flush_scripts()

    def restart_redis(self):
        with self.setup.servers[0].away("kill"):
            time.sleep(self.chance.uniform(0, 3))

    def pause_redis(self):
        with self.setup.servers[0].away("pause"):
            time.sleep(self.chance.uniform(3, 5))

    def kill_a_primary(self):
        self.setup.fail_over(str(self.chance.random()), "kill")
        self.setup.settle()

    def pause_a_primary(self):
        self.setup.fail_over(str(self.chance.random()), "pause")
        self.setup.settle()

    def kill_a_sentinel(self):
        with self.chance.choice(self.setup.seeds).away("kill"):
            time.sleep(self.chance.uniform(1, 3))
        self.setup.settle()

    def move_slots(self):
        chance = self.chance
        for _ in range(6):
            keys = [key for primary in self.setup.primaries if (key := primary.ask("RANDOMKEY"))]
            with self.setup.moving(self.setup.slot_of(chance.choice(keys))):
                time.sleep(0.1)
        self.setup.settle()
