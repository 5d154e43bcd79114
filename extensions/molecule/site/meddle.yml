---
- name: Meddle
  hosts: booted
  gather_facts: false
  tasks:
    - name: Do by hand what the host is named for
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            cd /etc/systemd/system
            case {{ inventory_hostname }} in
            edited) sed -i s/Nice=10/Nice=0/ rackwise-labeler.service; sed -i s/=3600/=9999/ rackwise-health.timer ;;
            stopped) systemctl stop rackwise-labeler.service rackwise-health.timer ;;
            deleted) rm {{ lab_features }}/rackwise-site ;;
            emptied) rm {{ lab_features }}/00-rackwise-node; systemctl disable rackwise-health.timer ;;
            relabelled) sed -i s/npu.count=4/npu.count=3/ {{ lab_features }}/00-rackwise-node ;;
            refitted*) grep rebellions.ai {{ lab_features }}/00-rackwise-node ;;
            esac
      changed_when: true

    - name: Put in other accelerators
      ansible.builtin.include_tasks: ../shared/tasks/hardware.yml
      vars:
        lab_model: h100
      when: inventory_hostname is match('refitted')
