mission:
  key: software-dev
  title: Software development
  name: Software development
  version: "1.0.0"
  description: From a request to proven, reviewed commits
  steps:
    - id: research
      name: Research
      description: Find what the project already has
      order: 1
    - id: design
      name: Design
      description: Write the requirements and the plan
      order: 2
      depends_on: [research]
    - id: implement
      name: Implement
      description: Build the spec, a commit for each sprint
      order: 3
      depends_on: [design]
    - id: test
      name: Test
      description: Verify the whole change against the spec
      order: 4
      depends_on: [implement]
    - id: review
      name: Review
      description: Approve the work, or send it back
      order: 5
      depends_on: [test]
  runtime:
    loop_type: sequential
    step_transition: manual
    prompt_template_dir: command-templates
    terminal_step: review
# spec-kitty's loader takes the steps only in this second shape.
steps:
  - { id: research, title: Research, prompt_template: research.md }
  - { id: design, title: Design, depends_on: [research], prompt_template: design.md }
  - { id: implement, title: Implement, depends_on: [design], prompt_template: implement.md }
  - { id: test, title: Test, depends_on: [implement], prompt_template: test.md }
  - { id: review, title: Review, depends_on: [test], prompt_template: review.md }
