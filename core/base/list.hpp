// An intrusive first-in, first-out list that takes one pointer and removes from anywhere.
#pragma once

#include <cassert>
#include <utility>

namespace xtc::core {

template <class T>
class List {
 public:
  class Node {
    friend List;
    Node* next_ = nullptr;
    Node* previous_ = nullptr;

   public:
    bool linked() const { return next_ != nullptr; }
  };

  bool empty() const { return first_ == nullptr; }

  // Both give null at the end.
  T* first() const { return static_cast<T*>(first_); }
  T* after(const Node& item) const {
    return item.next_ == first_ ? nullptr : static_cast<T*>(item.next_);
  }

  void push(Node& item) {
    assert(!item.linked());
    if (first_ == nullptr) [[likely]] {
      first_ = item.next_ = item.previous_ = &item;
      return;
    }
    item.next_ = first_;
    item.previous_ = first_->previous_;
    item.previous_->next_ = first_->previous_ = &item;
  }

  void remove(Node& item) {
    assert(item.linked());
    Node* const next = std::exchange(item.next_, nullptr);
    if (next == &item) [[likely]] {
      first_ = nullptr;
      return;
    }
    item.previous_->next_ = next;
    next->previous_ = item.previous_;
    if (first_ == &item) first_ = next;
  }

  T& pop() {
    Node& item = *first_;
    remove(item);
    return static_cast<T&>(item);
  }

 private:
  Node* first_ = nullptr;
};

}  // namespace xtc::core
