// An intrusive first-in, first-out list that takes one pointer and removes from anywhere.
#pragma once

namespace xtc::core {

template <class T>
class Ring {
 public:
  class Node {
    friend Ring;
    T* next_ = nullptr;
    T* previous_ = nullptr;

   public:
    bool linked() const { return next_ != nullptr; }
  };

  bool empty() const { return first_ == nullptr; }

  void push(T& item) {
    if (first_ == nullptr) {
      first_ = item.next_ = item.previous_ = &item;
      return;
    }
    item.next_ = first_;
    item.previous_ = first_->previous_;
    item.previous_->next_ = first_->previous_ = &item;
  }

  void remove(T& item) {
    item.previous_->next_ = item.next_;
    item.next_->previous_ = item.previous_;
    if (first_ == &item) first_ = item.next_ == &item ? nullptr : item.next_;
    item.next_ = nullptr;
  }

  T& pop() {
    T& item = *first_;
    remove(item);
    return item;
  }

 private:
  T* first_ = nullptr;
};

}  // namespace xtc::core
