// A test double of kqueue and kevent over Linux's poll, after the kqueue(2) manuals of FreeBSD 14
// and macOS. It shows that the back end follows the manuals, not that a BSD kernel does. Anything
// that it does not model ends the test.
#include <poll.h>
#include <sys/event.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <list>
#include <map>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "harness/guest/verdict.hpp"

namespace {

using Event = struct kevent;

// One (ident, filter) pair.
struct Note {
  Event event;
  struct stat file;
  bool triggered = false;
};

int fd_of(const Event& event) { return static_cast<int>(event.ident); }

// "Calling close on a file descriptor will remove any kevents that reference the descriptor."
bool was_closed(const Note& note) {
  struct stat now{};
  return note.event.filter != EVFILT_USER &&
         (fstat(fd_of(note.event), &now) != 0 || now.st_dev != note.file.st_dev ||
          now.st_ino != note.file.st_ino);
}

pollfd question_for(const Note& note) {
  if (note.event.filter == EVFILT_USER) return {-1, 0, 0};
  const short mask = note.event.filter == EVFILT_READ ? POLLIN | POLLRDHUP : POLLOUT;
  return {fd_of(note.event), mask, 0};
}

// Runs the filter. EV_EOF may come while bytes are unread, and for writing means that the reader
// has gone. The socket's error is not put in fflags, since Linux would clear it on being asked.
bool run_filter(Note& note, Event& event) {
  event = note.event;
  event.flags = 0;
  event.fflags = 0;
  if (event.filter == EVFILT_USER) return std::exchange(note.triggered, false);
  // "Returns when the file pointer is not at the end of file."
  if (S_ISREG(note.file.st_mode)) return lseek(fd_of(event), 0, SEEK_CUR) != note.file.st_size;
  pollfd question = question_for(note);
  if (poll(&question, 1, 0) <= 0) return false;
  if ((question.revents & (POLLRDHUP | POLLHUP | POLLERR)) != 0) event.flags = EV_EOF;
  return true;
}

// The errno with which a filter refuses a descriptor, or 0.
int refusal(Note& note) {
  const Event& event = note.event;
  if (event.filter == EVFILT_USER) return 0;
  if (fstat(fd_of(event), &note.file) != 0) return EBADF;
  if (S_ISCHR(note.file.st_mode)) return EINVAL;  // A device that cannot count its bytes.
  if (event.filter != EVFILT_WRITE) return 0;
  if (S_ISREG(note.file.st_mode)) return EINVAL;  // "Not supported for vnodes."
  Event state{};
  const bool widowed = S_ISFIFO(note.file.st_mode) && run_filter(note, state) && state.flags != 0;
  return widowed ? EPIPE : 0;
}

class Queue {
 public:
  // Returns an errno, or 0.
  int apply(const Event& change, int bell) {
    const bool is_user = change.filter == EVFILT_USER;
    REQUIRE(is_user || change.filter == EVFILT_READ || change.filter == EVFILT_WRITE);
    REQUIRE(change.flags == EV_DELETE || change.flags == (is_user ? EV_ADD | EV_CLEAR : EV_ADD) ||
            (is_user && change.flags == 0 && change.fflags == NOTE_TRIGGER));
    auto note = std::ranges::find_if(notes_, [&](const Note& other) {
      return other.event.ident == change.ident && other.event.filter == change.filter;
    });
    if ((change.flags & EV_ADD) != 0) {
      // "Re-adding an existing event will modify the parameters of the original event."
      Note fresh{change, {}};
      if (const int error = refusal(fresh)) return error;
      if (note != notes_.end()) notes_.erase(note);
      notes_.push_back(fresh);
    } else if (note == notes_.end() || was_closed(*note)) {
      return ENOENT;
    } else if (change.flags == EV_DELETE) {
      notes_.erase(note);
    } else {
      note->triggered = true;
      eventfd_write(bell, 1);
    }
    return 0;
  }

  // What is reported goes to the back, so that a short list starves nobody.
  int collect(std::span<Event> events) {
    notes_.remove_if(was_closed);
    std::list<Note> reported;
    for (auto note = notes_.begin(); note != notes_.end() && reported.size() < events.size();) {
      const auto current = note++;
      if (run_filter(*current, events[reported.size()])) {
        reported.splice(reported.end(), notes_, current);
      }
    }
    const auto count = static_cast<int>(reported.size());
    notes_.splice(notes_.end(), reported);
    return count;
  }

  std::vector<pollfd> questions(int bell) const {
    std::vector<pollfd> all{{bell, POLLIN, 0}};
    for (const Note& note : notes_) {
      if (!S_ISREG(note.file.st_mode)) all.push_back(question_for(note));
    }
    return all;
  }

 private:
  std::list<Note> notes_;
};

// A queue's descriptor is an eventfd, which a trigger rings.
std::mutex lock;
std::map<int, Queue> queues;

}  // namespace

int kqueue() {
  const int bell = eventfd(0, EFD_NONBLOCK);
  const std::lock_guard guard(lock);
  if (bell >= 0) queues[bell] = Queue();
  return bell;
}

int kevent(int queue, const Event* changes, int change_count, Event* events, int event_count,
           const timespec* timeout) {
  REQUIRE(change_count == 0 || event_count == 0);  // Errors as events are not modelled.
  std::unique_lock guard(lock);
  Queue& notes = queues.at(queue);
  for (const Event& change : std::span(changes, change_count)) {
    if (const int error = notes.apply(change, queue)) {
      errno = error;
      return -1;
    }
  }
  // "When nevents is zero, kevent will return immediately even if there is a timeout."
  if (event_count == 0) return 0;

  const std::span room(events, event_count);
  eventfd_t rings = 0;
  eventfd_read(queue, &rings);
  if (const int count = notes.collect(room)) return count;
  std::vector<pollfd> questions = notes.questions(queue);
  guard.unlock();
  if (ppoll(questions.data(), questions.size(), timeout, nullptr) < 0) return -1;
  guard.lock();
  return notes.collect(room);
}
