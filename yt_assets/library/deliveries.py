"""Which digests were sent where, and when to try again."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from yt_assets.library.database import Connection, records, stored
from yt_assets.records import now

_FIRST_WAIT, _LONGEST_WAIT = timedelta(minutes=1), timedelta(hours=1)


@dataclass(frozen=True)
class Delivery:
    day: date
    address: str  # a hash
    attempts: int
    tried_at: datetime
    is_sent: bool
    error: str | None

    @property
    def is_due(self) -> bool:
        wait = min(_FIRST_WAIT * 2 ** min(self.attempts - 1, 10), _LONGEST_WAIT)
        return not self.is_sent and not timedelta(0) <= now() - self.tried_at < wait


def since(db: Connection, day: date) -> list[Delivery]:
    return [Delivery(**row) for row in records(db, "SELECT * FROM deliveries WHERE day >= ? ORDER BY day", day)]


def begin(db: Connection, day: date, address: str) -> None:
    """Recorded before the try, so that one which is killed is made again."""
    db.execute(
        "INSERT INTO deliveries SELECT $1, $2, 0, $3, false, NULL "
        "WHERE NOT EXISTS (FROM deliveries WHERE day = $1 AND address = $2)",
        [day, address, stored(now())],
    )
    sql = "UPDATE deliveries SET attempts = attempts + 1, tried_at = ? WHERE day = ? AND address = ?"
    db.execute(sql, [stored(now()), day, address])


def end(db: Connection, day: date, address: str, error: str | None) -> None:
    sql = "UPDATE deliveries SET is_sent = ?, error = ? WHERE day = ? AND address = ?"
    db.execute(sql, [error is None, error, day, address])
