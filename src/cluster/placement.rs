//! Which server holds which tablet.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Cluster;
use super::policy::{ClusterView, PlacedTablet, ServerView};
use crate::recording::ChangeKind;
use crate::units::{ServerId, TabletId, Time};

impl Cluster<'_> {
    pub(super) fn balance(&mut self, now: Time) {
        let servers = self.server_views(now);
        let moves =
            self.balancer.moves(&ClusterView { now, is_elastic: self.settings.is_elastic(), servers: &servers });
        for (tablet, to) in moves {
            // Skipping it would pass off a broken policy's results as those of one that chose not to move.
            if let Some(mistake) = self.mistake_in_move(tablet, to) {
                let policy = &self.settings.constants.balance.policy;
                panic!("at {now} the balance policy `{policy}` moved tablet {}{mistake}", tablet.0);
            }
            let detail = &self.details[tablet.index()];
            if self.directory(detail.keyspace).locate(detail.range.first) != tablet {
                continue;
            }
            let to = to.unwrap_or_else(|| self.pool.grow());
            if to.0 < self.pool.size && self.pool.capacity(to, now) > 0.0 {
                self.move_tablet(tablet, to, now);
            }
        }
    }

    /// Why a move could not have been made at any time so far, as the end of a sentence.
    fn mistake_in_move(&self, tablet: TabletId, to: Option<ServerId>) -> Option<String> {
        match to {
            _ if tablet.index() >= self.tablets.len() => Some(", which never existed".into()),
            Some(server) if server.index() >= self.pool.servers.len() => {
                Some(format!(" to server {}, which never existed", server.0))
            }
            None if !self.settings.is_elastic() => Some(" to a new server, but the cluster is not elastic".into()),
            _ => None,
        }
    }

    /// The servers that are up, with the empty ones of an elastic pool.
    fn server_views(&self, now: Time) -> Vec<ServerView> {
        let view = |id: ServerId| ServerView {
            id,
            load: 0.0,
            capacity: self.pool.capacity(id, now),
            backlog: self.pool.servers.start_time(id, now) - now,
            tablets: Vec::with_capacity(self.pool.tablet_count(id) as usize),
        };
        let mut servers: Vec<ServerView> = self.pool.ids().map(view).collect();
        for id in self.live_tablets() {
            let (server, detail) = (&mut servers[self.tablets[id.index()].server.index()], &self.details[id.index()]);
            server.load += detail.mean_load;
            server.tablets.push(PlacedTablet { id, load: detail.mean_load, moved_at: detail.moved_at });
        }
        servers.retain(|server| server.id.0 < self.pool.size && server.capacity > 0.0);
        servers
    }

    fn move_tablet(&mut self, id: TabletId, to: ServerId, now: Time) {
        let tablet = &mut self.tablets[id.index()];
        let from = std::mem::replace(&mut tablet.server, to);
        if from == to {
            return;
        }
        tablet.paused_until = now + self.settings.constants.balance.pause;
        self.details[id.index()].moved_at = Some(now);
        self.pool.tablet_counts[from.index()] -= 1;
        self.pool.tablet_counts[to.index()] += 1;
        self.note(now, ChangeKind::Move { from }, id);
    }

    /// Follows a fixed cluster's schedule or autoscaler. New servers start empty.
    pub(super) fn resize(&mut self, now: Time) {
        let size = match self.autoscaler.is_some() {
            true => {
                let busy = self.server_views(now).iter().map(|server| (server.load / server.capacity).min(1.0)).sum();
                self.autoscaler.as_mut().and_then(|autoscaler| autoscaler.size(now, self.pool.size, busy))
            }
            false => self.settings.sizes[..self.settings.sizes.partition_point(|&(from, _)| from <= now)]
                .last()
                .map(|&(_, size)| size),
        };
        if let Some(size) = size.filter(|&size| size != self.pool.size) {
            self.pool.resize(size);
            self.log.note_resize(now, size);
        }
        if self.pool.tablet_counts[self.pool.size as usize..].iter().any(|&count| count > 0) {
            let size = self.pool.size;
            self.evacuate(now, |server| server.0 >= size);
        }
    }

    /// Moves every tablet off some servers, the busiest first and each to the server with least
    /// to do, whatever the balance policy. If no server is up, they stay.
    pub(super) fn evacuate(&mut self, now: Time, is_leaving: impl Fn(ServerId) -> bool) {
        let mut leaving: Vec<TabletId> =
            self.live_tablets().filter(|id| is_leaving(self.tablets[id.index()].server)).collect();
        leaving.sort_by(|left, right| {
            self.details[right.index()].mean_load.total_cmp(&self.details[left.index()].mean_load)
        });
        if self.settings.is_elastic() {
            for tablet in leaving {
                let to = self.pool.grow();
                if self.pool.capacity(to, now) == 0.0 {
                    return;
                }
                self.move_tablet(tablet, to, now);
            }
            return;
        }
        let millionths = |load: f64| (load * 1e6) as u64;
        let burden = |server: &ServerView| Reverse((millionths(server.load), server.tablets.len(), server.id));
        let mut hosts: BinaryHeap<_> = self.server_views(now).iter().map(burden).collect();
        for tablet in leaving {
            let Some(mut host) = hosts.peek_mut() else { return };
            let Reverse((load, tablets, to)) = *host;
            *host = Reverse((load.saturating_add(millionths(self.details[tablet.index()].mean_load)), tablets + 1, to));
            self.move_tablet(tablet, to, now);
        }
    }
}
