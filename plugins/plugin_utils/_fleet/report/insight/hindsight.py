"""All that a report says of the past."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import dataclass, field

from .news import News, NewsItem
from .repeats import Repeat, TimelineEntry


@dataclass(frozen=True)
class Hindsight:
    news: News = field(default_factory=News)
    repeats: tuple[Repeat, ...] = ()
    timelines: Mapping[str, tuple[TimelineEntry, ...]] = field(default_factory=dict)  # of the hosts that have one

    def among(self, hosts: Set[str]) -> Hindsight:
        """For a narrowed report. Parts have been traced across the whole fleet."""

        def theirs(items: tuple[NewsItem, ...]) -> tuple[NewsItem, ...]:
            return tuple(each for each in items if each.host in hosts)

        return Hindsight(
            News(self.news.since, theirs(self.news.new), theirs(self.news.ongoing), theirs(self.news.resolved)),
            tuple(each for each in self.repeats if each.host in hosts),
            {host: entries for host, entries in self.timelines.items() if host in hosts},
        )
