---
- name: Describe the nodes
  block:
    - name: Gather facts and keep a record
      rackwise.fleet.record_facts:
      when: ansible_connection | default('') is not rackwise.fleet.network_connection
      # Some hosts of a fleet are always down. They keep their last record, and the summary names them.
      ignore_unreachable: true
  always:
    - name: Finish the records
      block:
        - name: Look for duplicates and count the answers
          rackwise.fleet.count_answers:
          run_once: true
          delegate_to: localhost
          register: __rackwise_answers

        - name: Publish the counts
          ansible.builtin.set_stats:
            data: "{{ __rackwise_answers.stats | default({}) }}"
          run_once: true
          delegate_to: localhost
      always:
        - name: Save the state folder
          rackwise.fleet.save_state:
          run_once: true
          delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"
