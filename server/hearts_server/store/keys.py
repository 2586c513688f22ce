"""Key names. Keys of one partition share a hash tag, so that one script can write them together on Redis Cluster."""

from zlib import crc32


class Keys:
    """Ids must be the server's own or hashed: nothing that a user wrote goes into a key."""

    def __init__(self, prefix: str, partitions: int) -> None:
        self.prefix, self.partitions = prefix, partitions
        self.inbox = f"{prefix}:inbox:"

    def partition_of(self, id: str) -> int:
        return crc32(id.encode()) % self.partitions

    def key(self, partition: int | str, *parts: str) -> bytes:
        return f"{self.prefix}:{{{partition}}}:{':'.join(parts)}".encode()

    def of(self, kind: str, id: str, *more: str) -> bytes:
        return self.key(self.partition_of(id), kind, id, *more)

    def deadlines(self, partition: int) -> bytes:
        """A sorted set of the keys of the partition's values, by when each next needs attention."""
        return self.key(partition, "deadlines")

    @staticmethod
    def kind_and_id(key: bytes) -> tuple[str, str]:
        kind, _, id = key.decode().partition("}:")[2].partition(":")
        return kind, id
